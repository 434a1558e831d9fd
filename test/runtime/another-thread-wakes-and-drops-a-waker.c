// A worker thread may wake and drop a clone while the owner keeps its own handle. The idle loop
// sleeps meanwhile, reports no deadlock, and resumes the task on the task's own thread.
// RUN: %cc -O0 -pthread %s -o %t && %t | %check-output
// RUN: %cc -O2 -pthread %s -o %t && %t | %check-output
// OUT: wait 0, value 42
// OUT: own handle woken: yes
// OUT: same thread: yes
// OUT: loop slept: yes
#include "Inputs/support.h"

#include <pthread.h>

static int value;
static _Thread_local int on_loop_thread;

static void *worker(void *waker) {
  block_for(300);
  value = 42;
  lull_waker_wake(waker);
  lull_waker_drop(waker);
  return NULL;
}

static void *root(void *arg) {
  on_loop_thread++;
  lull_park *park = lull_park_new();
  lull_waker *own = lull_park_waker(park);
  pthread_t thread;
  if (pthread_create(&thread, NULL, worker, lull_waker_clone(own)) != 0)
    exit(2);

  int64_t before = cpu_ms();
  int status = lull_park_wait(park);
  int64_t used = cpu_ms() - before;
  on_loop_thread++;
  printf("wait %d, value %d\n", status, value);
  printf("own handle woken: %s\n", yes(lull_waker_is_woken(own)));
  lull_waker_drop(own);
  pthread_join(thread, NULL);
  return (void *)(intptr_t)used;
}

int main(void) {
  intptr_t used = (intptr_t)lull_run(root, NULL);
  printf("same thread: %s\n", yes(on_loop_thread == 2));
  printf("loop slept: %s\n", yes(used < 100));
  return 0;
}
