// A wait whose wake came first returns without giving any other task a turn.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: fresh park: woken no
// OUT: after the wake: woken yes
// OUT: park_wait 0, other ran no
// OUT: park_with 0, other ran no
// OUT: 100000 awaits of a complete future 0, other ran no
// OUT: after a yield, other ran yes
#include "Inputs/support.h"

static bool other_ran;

static void wake_at_once(lull_waker *waker, void *ctx) {
  lull_waker_wake(waker);
  lull_waker_drop(waker);
}

static void *root(void *arg) {
  lull_task_drop(lull_spawn(set_flag, &other_ran));

  lull_park *park = lull_park_new();
  lull_waker *waker = lull_park_waker(park);
  printf("fresh park: woken %s\n", yes(lull_waker_is_woken(waker)));
  lull_waker_wake(waker);
  printf("after the wake: woken %s\n", yes(lull_waker_is_woken(waker)));
  lull_waker_drop(waker);
  int status = lull_park_wait(park);
  printf("park_wait %d, other ran %s\n", status, yes(other_ran));

  status = lull_park_with(wake_at_once, NULL);
  printf("park_with %d, other ran %s\n", status, yes(other_ran));

  lull_future future = {0};
  lull_future_complete(&future);
  for (int i = 0; i < 100000; i++)
    status |= lull_await(&future);
  printf("100000 awaits of a complete future %d, other ran %s\n", status, yes(other_ran));

  lull_yield();
  printf("after a yield, other ran %s\n", yes(other_ran));
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
