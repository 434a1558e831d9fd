// lull_waker_is_woken is false for a waiter that was cancelled first, so a waiter list can pass the
// wake on.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: wake 0 taken: no
// OUT: wake 1 taken: yes
// OUT: waiter 0: ECANCELED
// OUT: waiter 1: 0
// OUT: waiter 2: still parked
// OUT: waiter 2: 0
#include "Inputs/support.h"

static void *waiter(void *slot) { return (void *)(intptr_t)lull_park_with(keep, slot); }

static void report(int i, lull_task *task) {
  printf("waiter %d: %s\n", i, name((int)(intptr_t)finish(task)));
}

static void *root(void *arg) {
  lull_waker *wakers[3];
  lull_task *tasks[3];
  for (int i = 0; i < 3; i++)
    tasks[i] = lull_spawn(waiter, &wakers[i]);
  settle();

  lull_cancel(tasks[0]);
  bool taken = false;
  for (int i = 0; i < 3 && !taken; i++) {
    lull_waker_wake(wakers[i]);
    taken = lull_waker_is_woken(wakers[i]);
    printf("wake %d taken: %s\n", i, yes(taken));
  }
  report(0, tasks[0]);
  report(1, tasks[1]);
  if (!lull_waker_is_woken(wakers[2]))
    puts("waiter 2: still parked");
  lull_waker_wake(wakers[2]);
  report(2, tasks[2]);
  for (int i = 0; i < 3; i++)
    lull_waker_drop(wakers[i]);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
