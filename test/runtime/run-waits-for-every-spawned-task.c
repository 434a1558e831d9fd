// lull_run gives the root's value only after every spawned task has finished, dropped handles and
// grandchildren too.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: root returns
// OUT: child returns
// OUT: grandchild returns
// OUT: run gave 42
#include "Inputs/support.h"

static void *grandchild(void *arg) {
  lull_sleep(10 * MS);
  puts("grandchild returns");
  return (void *)2;
}

static void *child(void *arg) {
  lull_sleep(10 * MS);
  lull_task_drop(lull_spawn(grandchild, NULL));
  puts("child returns");
  return (void *)1;
}

static void *root(void *arg) {
  lull_task_drop(lull_spawn(child, NULL));
  puts("root returns");
  return (void *)((intptr_t)arg + 1);
}

int main(void) {
  printf("run gave %d\n", (int)(intptr_t)lull_run(root, (void *)41));
  return 0;
}
