// Completing a future wakes its waiters once each, oldest first. It can be reset, and
// lull_await_any waits on futures and tasks without spurious wakes or leftover registrations.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: zeroed: done no
// OUT: completed: done yes
// OUT: a sees 5
// OUT: b sees 5
// OUT: c sees 5
// OUT: reset: done no
// OUT: setting the flag
// OUT: await_any index 1
// OUT: completing the loser
// OUT: task returns
// OUT: await_any index 1
#include "Inputs/support.h"

static struct {
  lull_future ready;
  int value;
} cell;
static lull_future loser, never;

static void *reader(void *label) {
  if (lull_await(&cell.ready) == 0)
    printf("%s sees %d\n", (const char *)label, cell.value);
  return NULL;
}

static void *setter(void *arg) {
  settle();
  puts("setting the flag");
  lull_future_complete(&cell.ready);
  settle();
  puts("completing the loser");
  lull_future_complete(&loser);
  settle();
  puts("task returns");
  return NULL;
}

static void *root(void *arg) {
  printf("zeroed: done %s\n", yes(lull_future_done(&cell.ready)));
  lull_task_drop(lull_spawn(reader, "a"));
  lull_task_drop(lull_spawn(reader, "b"));
  lull_task_drop(lull_spawn(reader, "c"));
  settle();
  cell.value = 5;
  lull_future_complete(&cell.ready);
  lull_future_complete(&cell.ready);
  printf("completed: done %s\n", yes(lull_future_done(&cell.ready)));
  settle();
  lull_future_reset(&cell.ready);
  printf("reset: done %s\n", yes(lull_future_done(&cell.ready)));

  lull_task *task = lull_spawn(setter, NULL);
  lull_wait flags[] = {lull_wait_future(&loser), lull_wait_future(&cell.ready),
                       lull_wait_task(task)};
  printf("await_any index %d\n", lull_await_any(flags, 3));
  lull_wait end[] = {lull_wait_future(&never), lull_wait_task(task)};
  printf("await_any index %d\n", lull_await_any(end, 2));
  finish(task);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
