// lull_spawn only queues; ready tasks take turns in FIFO order; lull_lift is exactly one yield and
// then the call.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: spawned
// OUT: a1
// OUT: b1
// OUT: c1
// OUT: lifted call
// OUT: lift 0, result 8
// OUT: a2
// OUT: b2
// OUT: c2
// OUT: a3
// OUT: b3
// OUT: c3
#include "Inputs/support.h"

static void *three_steps(void *label) {
  for (int step = 1; step <= 3; step++) {
    printf("%s%d\n", (const char *)label, step);
    lull_yield();
  }
  return NULL;
}

static void *twice(void *n) {
  puts("lifted call");
  return (void *)(2 * (intptr_t)n);
}

static void *root(void *arg) {
  lull_task_drop(lull_spawn(three_steps, "a"));
  lull_task_drop(lull_spawn(three_steps, "b"));
  lull_task_drop(lull_spawn(three_steps, "c"));
  puts("spawned");
  void *result = NULL;
  int status = lull_lift(twice, (void *)4, &result);
  printf("lift %d, result %d\n", status, (int)(intptr_t)result);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
