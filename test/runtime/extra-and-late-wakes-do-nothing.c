// Any of a park's wakers ends its wait, once. Further wakes do not reach the task's next wait, and
// a wake after the task has gone, or of a park that nobody ever waited on, does nothing.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: parked: waits ended 0
// OUT: inside the wake: waits ended 0
// OUT: after three wakes: waits ended 1
// OUT: after stale wakes: waits ended 1
// OUT: after the second park's wake: waits ended 2
// OUT: after wakes with no task: waits ended 2
#include "Inputs/support.h"

static lull_waker *first[3], *second, *unused;
static int ended;

static void *sleeper(void *arg) {
  lull_park *park = lull_park_new();
  first[0] = lull_park_waker(park);
  first[1] = lull_park_waker(park);
  first[2] = lull_waker_clone(first[0]);
  ended += lull_park_wait(park) == 0;
  ended += lull_park_with(keep, &second) == 0;

  park = lull_park_new();
  unused = lull_park_waker(park);
  lull_park_drop(park);
  return NULL;
}

static void wake_first(void) {
  for (int i = 2; i >= 0; i--)
    lull_waker_wake(first[i]);
}

static void *root(void *arg) {
  lull_task *task = lull_spawn(sleeper, NULL);
  settle();
  printf("parked: waits ended %d\n", ended);
  wake_first();
  printf("inside the wake: waits ended %d\n", ended);
  settle();
  printf("after three wakes: waits ended %d\n", ended);
  wake_first();
  settle();
  printf("after stale wakes: waits ended %d\n", ended);
  lull_waker_wake(second);
  finish(task);
  printf("after the second park's wake: waits ended %d\n", ended);

  wake_first();
  lull_waker_wake(second);
  lull_waker_wake(unused);
  settle();
  printf("after wakes with no task: waits ended %d\n", ended);
  for (int i = 0; i < 3; i++)
    lull_waker_drop(first[i]);
  lull_waker_drop(second);
  lull_waker_drop(unused);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
