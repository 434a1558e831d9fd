// A main that waits needs no lull_run: it keeps its arguments, and the process ends only after its
// tasks have.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: main waits
// OUT: child ran
// OUT: joined 7, arguments intact yes
// OUT: main returns
// OUT: straggler finished
#include "Inputs/support.h"

static void *child(void *arg) {
  puts("child ran");
  return (void *)7;
}

static void *straggler(void *arg) {
  lull_sleep(10 * MS);
  puts("straggler finished");
  return NULL;
}

int main(int argc, char **argv) {
  lull_task *task = lull_spawn(child, NULL);
  puts("main waits");
  void *value = NULL;
  lull_join(task, &value);
  lull_task_drop(task);
  lull_sleep(5 * MS);
  printf("joined %d, arguments intact %s\n", (int)(intptr_t)value,
         yes(argc >= 1 && argv[0] && !argv[argc]));
  lull_task_drop(lull_spawn(straggler, NULL));
  puts("main returns");
  return 0;
}
