// Runs rounds. A turn starts a task or resumes its innermost frame, and ends when the task has
// suspended or finished.
#include "core/loop.h"

#include "core/exceptions.h"
#include "core/frames.h"
#include "core/task.h"
#include "core/wait.h"

// The runtime works without liblull_stacks.
extern "C" [[gnu::weak]] const lull::rt::StackKeeper LULL_ABI(stacks);

namespace lull::rt {
namespace {

void finish_running_task(Frame * /*root*/, uint64_t result) {
  finish_task(thread().task, reinterpret_cast<void *>(uintptr_t(result)));
}

constexpr Function root_function{finish_running_task, nullptr, 0, 0, 0, ""};
/// The parent of every task's outermost frame. Nothing writes to it.
Frame root_frame{&root_function, nullptr};

[[gnu::always_inline]] inline void start(Task *task) {
  Thread &self = thread();
  lull_fn entry = task->entry;
  void *argument = task->payload.pointer;
  if (task->refusal) [[unlikely]] {
    entry = drop_argument;
    argument = task;
    task->due_drop = task->drop;
  }
  task->wait = Wait::decided;
  task->frame = &root_frame;
  self.callee = reinterpret_cast<const void *>(entry);
  void *result = entry(argument);
  if (self.link)
    end_chain(&root_frame);
  else
    finish_task(task, result);
}

void gather_without_sleeping() {
  Thread &self = thread();
  if (self.attention & Thread::has_events)
    self.gather(false);
  if (self.attention & Thread::tracing) [[unlikely]]
    self.before_round();
}

/// Makes sure that a task is ready, or returns false if the loop should return.
[[gnu::noinline]] bool prepare_round() {
  Thread &self = thread();
  if (self.attention & Thread::stopping)
    return false;
  if (self.ready)
    return gather_without_sleeping(), true;
  if (self.live_tasks() == 0 && self.outside.wait == Wait::decided)
    return trim_memory(), false;
  while (!self.ready)
    if (!self.gather || !self.gather(true))
      report_deadlock();
  if (self.attention & Thread::tracing) [[unlikely]]
    self.before_round();
  return true;
}

Waiter *begin_round() {
  Thread &self = thread();
  Waiter *first = self.ready;
  self.ready = nullptr;
  self.ready_tail = &self.ready;
  ++self.rounds;
  return first;
}

void run_rounds(void * /*unused*/) {
  Thread &self = thread();
  for (;;) {
    auto *task = static_cast<Task *>(self.round);
    if (!task) {
      if (self.attention) [[unlikely]] {
        if (!prepare_round())
          return;
      } else if (!self.ready && !prepare_round()) [[unlikely]] {
        return;
      }
      task = static_cast<Task *>(begin_round());
    }
    self.round = task->next;
    self.task = task;
    self.ticks = (self.ticks | (Thread::ticks_per_turn - 1)) + 1;
    if (task->wait == Wait::unstarted)
      start(task);
    else
      resume(task->frame, uint64_t(task->status));
  }
}

/// Raises the exception that left the running task's frame in the next frame that can handle it.
void raise_in_parent(void *exception) {
  Task *task = thread().task;
  if (!task->frame->parent || !has_handler(task->frame->parent))
    report_uncaught(exception);
  task->frame = find_handler(release_frame(task->frame), exception);
  resume(task->frame, 0);
  stash_exceptions(task);
}

void drive() {
  while (void *exception = call_catching(run_rounds, nullptr))
    while (exception)
      exception = call_catching(raise_in_parent, exception);
}

/// `may_stop_early` is for callers that return while tasks still wait, so that none of those may
/// keep this stack.
void drive_from_outside(bool may_stop_early) {
  Thread &self = thread();
  Frame *outside_frame = self.outside.frame;
  ExceptionState outer = take_exception_state();
  if (may_stop_early && &LULL_ABI(stacks) && self.live_tasks() > 0)
    LULL_ABI(stacks).drive_apart(drive);
  else
    drive();
  restore_exception_state(outer);
  self.outside.frame = outside_frame;
  self.task = &self.outside;
  self.attention &= ~Thread::stopping;
  self.round = self.interrupted_round;
  self.interrupted_round = nullptr;
}

void stop_for_outside(Frame *frame, uint64_t status) {
  Thread &self = thread();
  static_cast<NativeFrame *>(frame)->status = status;
  self.outside.wait = Wait::decided;
  self.interrupted_round = self.round;
  self.round = nullptr;
  self.attention |= Thread::stopping;
}

constexpr Function outside_function{stop_for_outside, nullptr, 0, 0, 0, ""};

} // namespace

bool block_until_turn(NativeFrame *frame) {
  Thread &self = thread();
  self.task->frame = frame;
  if (self.task == &self.outside) {
    frame->function = &outside_function;
    drive_from_outside(true);
    return true;
  }
  if (!&LULL_ABI(stacks))
    return false;
  ExceptionState own = take_exception_state();
  LULL_ABI(stacks).keep(frame, drive);
  restore_exception_state(own);
  return true;
}

void run_to_completion() { drive_from_outside(false); }

void run_one_round() {
  Thread &self = thread();
  if (!self.round) {
    gather_without_sleeping();
    self.round = begin_round();
  }
  self.attention |= Thread::stopping;
  drive_from_outside(true);
  trim_memory();
}

void require_outside_tasks(const char *caller) {
  if (current_task() != &thread().outside)
    fatal("%s was called inside a task (a main that waits is one); spawn a task and join it",
          caller);
}

} // namespace lull::rt

using namespace lull::rt;

void *lull_run(lull_fn fn, void *arg) {
  require_outside_tasks("lull_run");
  Task *task = lull_spawn(fn, arg);
  run_to_completion();
  void *result = task->payload.pointer;
  lull_task_drop(task);
  return result;
}

/// Ends a `main` that might have waited, as `lull_run` would.
LULL_ABI_EXPORT void LULL_ABI(drain)() {
  if (thread().task == &thread().outside)
    run_to_completion();
}
