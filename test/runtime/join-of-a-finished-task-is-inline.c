// Every joiner parks until the task finishes and gets its value; later joins return it without
// giving up the turn.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: joiners served while the task waits: 0
// OUT: joiners served after it finished: 3
// OUT: late join 0, value 7, other ran no
// OUT: late join 0, value 7, other ran no
// OUT: join without a result 0, other ran no
#include "Inputs/support.h"

static lull_future release;
static int served;

static bool other_ran;

static void *seven(void *arg) {
  lull_await(&release);
  return (void *)7;
}

static void *joiner(void *task) {
  void *value = NULL;
  if (lull_join(task, &value) == 0 && value == (void *)7)
    served++;
  return NULL;
}

static void *root(void *arg) {
  lull_task *task = lull_spawn(seven, NULL);
  for (int i = 0; i < 3; i++)
    lull_task_drop(lull_spawn(joiner, task));
  settle();
  printf("joiners served while the task waits: %d\n", served);
  lull_future_complete(&release);
  settle();
  printf("joiners served after it finished: %d\n", served);

  lull_task_drop(lull_spawn(set_flag, &other_ran));
  for (int i = 0; i < 2; i++) {
    void *value = NULL;
    int status = lull_join(task, &value);
    printf("late join %d, value %d, other ran %s\n", status, (int)(intptr_t)value, yes(other_ran));
  }
  int status = lull_join(task, NULL);
  printf("join without a result %d, other ran %s\n", status, yes(other_ran));
  lull_task_drop(task);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
