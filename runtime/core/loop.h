// The scheduler: rounds of turns, in FIFO order.
#pragma once

#include "core/state.h"

namespace lull::rt {

/// A frame that stands for native code whose task waits. When the task's turn comes, the native
/// code carries on.
struct NativeFrame : Frame {
  uint64_t status;
  void *stack;
};

/// What `liblull_stacks` offers, if it is linked.
struct StackKeeper {
  /// Leaves this stack to the running task and calls `drive` on another. Returns at the task's
  /// next turn. It sets the frame's function.
  void (*keep)(NativeFrame *frame, void (*drive)());
  /// Calls `drive` on another stack, so that no task can keep this one.
  void (*drive_apart)(void (*drive)());
};

/// Blocks native code until the running task's next turn, while other tasks run. Returns false at
/// once if that needs `liblull_stacks` and it is not linked.
bool block_until_turn(NativeFrame *frame);

/// Runs the loop until every task has finished.
void run_to_completion();

/// Gathers events without sleeping and runs one round.
void run_one_round();

/// Fatal inside a task. `caller` is the public function's name.
void require_outside_tasks(const char *caller);

/// Prints the tasks that can never be woken, and aborts.
[[noreturn]] void report_deadlock();

/// Prints the current task and its backtrace, to follow a fatal message.
void report_failing_task(bool is_running);

} // namespace lull::rt

extern "C" LULL_API const lull::rt::StackKeeper LULL_ABI(stacks);
