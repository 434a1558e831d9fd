// A cancel fails the current wait and every later one that would suspend; the task runs its own
// cleanup and its joiner gets its value. A task cancelled before its first turn never runs.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: cancelled before the call: no
// OUT: cancelled after the call: yes
// OUT: current sleep: ECANCELED
// OUT: later sleep: ECANCELED
// OUT: pending future: ECANCELED
// OUT: complete future: 0
// OUT: join 0, value 9
// OUT: never started: join 0, result null yes, ran no
#include "Inputs/support.h"

static bool other_ran;

static void *victim(void *arg) {
  printf("current sleep: %s\n", name(lull_sleep(3600000 * MS)));
  printf("later sleep: %s\n", name(lull_sleep(3600000 * MS)));
  lull_future future = {0};
  printf("pending future: %s\n", name(lull_await(&future)));
  lull_future_complete(&future);
  printf("complete future: %s\n", name(lull_await(&future)));
  return (void *)9;
}

static void *root(void *arg) {
  lull_task *task = lull_spawn(victim, NULL);
  settle();
  printf("cancelled before the call: %s\n", yes(lull_task_cancelled(task)));
  lull_cancel(task);
  printf("cancelled after the call: %s\n", yes(lull_task_cancelled(task)));
  void *value = NULL;
  int status = lull_join(task, &value);
  printf("join %s, value %d\n", name(status), (int)(intptr_t)value);
  lull_task_drop(task);

  task = lull_spawn(set_flag, &other_ran);
  lull_cancel(task);
  status = lull_join(task, &value);
  settle();
  printf("never started: join %s, result null %s, ran %s\n", name(status), yes(!value),
         yes(other_ran));
  lull_task_drop(task);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
