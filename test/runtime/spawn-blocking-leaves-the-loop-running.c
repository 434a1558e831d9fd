// A blocking call runs on another thread while the loop's tasks go on, and waiting for it alone is
// no deadlock.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: the loop ran meanwhile
// OUT: status 0, result z
// OUT: call on the loop's thread: no
// OUT: caller back on the loop's thread: yes
#include "Inputs/support.h"

static int fds[2];
static _Thread_local bool is_loop_thread;
static bool call_on_loop_thread;

static void *blocking_read(void *arg) {
  call_on_loop_thread = is_loop_thread;
  char byte = '?';
  if (read(fds[0], &byte, 1) != 1)
    exit(2);
  block_for(50);
  return (void *)(intptr_t)byte;
}

static void *writer(void *arg) {
  lull_sleep(10 * MS);
  puts("the loop ran meanwhile");
  put(fds[1], 'z');
  return NULL;
}

static void *root(void *arg) {
  lull_task_drop(lull_spawn(writer, NULL));
  void *result = NULL;
  int status = lull_spawn_blocking(blocking_read, NULL, &result);
  printf("status %d, result %c\n", status, (int)(intptr_t)result);
  printf("call on the loop's thread: %s\n", yes(call_on_loop_thread));
  printf("caller back on the loop's thread: %s\n", yes(is_loop_thread));
  return NULL;
}

int main(void) {
  if (pipe(fds) != 0)
    return 2;
  is_loop_thread = true;
  lull_run(root, NULL);
  return 0;
}
