// The running task's whole backtrace. Only suspending gives its callers frames, so the task
// suspends, having put itself at the front of the round.
#include "core/wait.h"
#include "inspect/backtrace.h"
#include "inspect/text.h"

using namespace lull::rt;

extern "C" [[gnu::weak]] const StackKeeper LULL_ABI(stacks);

// Apart, so that the walk is no local of a function that waits.
[[gnu::noinline]] static void print_own(FILE *out, bool has_suspended) {
  Backtrace backtrace(thread().task, true);
  if (has_suspended) {
    // Neither the calls since the resume nor `lull_dump_backtrace` are the caller's.
    Step skipped;
    backtrace.next(skipped);
    backtrace.next(skipped);
  }
  print_task(out, thread().task);
  fputs(":\n", out);
  print_backtrace(out, backtrace);
}

int lull_dump_backtrace(FILE *out) {
  Thread &self = thread();
  Task *task = self.task;
  bool may_suspend =
      !(task->flags & Waiter::has_boundary) || task == &self.outside || &LULL_ABI(stacks);
  if (may_suspend) {
    uint64_t spent = self.ticks % Thread::ticks_per_turn;
    task->wait = Wait::decided;
    task->next = self.round;
    self.round = task;
    LULL_ABI(suspend)();
    self.ticks += spent;
  }
  print_own(out, may_suspend);
  return 0;
}
