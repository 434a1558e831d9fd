// The place where code that was not lowered calls code that was.
#pragma once

#include "core/loop.h"
#include "core/pins.h"

namespace lull::rt {

/// It lives among the task's pins, so whatever releases those after a longjmp or an exception also
/// releases the frames that were beneath the boundary.
struct Boundary : FinalisedPin {
  Task *task;
  Boundary *outer;
  /// How deep the native stack was. A later call from no deeper proves this one dead.
  uintptr_t native_depth;
  /// The last turn in which it was known to be alive.
  uint64_t turn;
  /// `task->frame` on entry.
  Frame *outer_frame;
  /// The function that was called, and its caller's name if the pass knew it.
  const Function *callee;
  const char *caller;

  // Only once the call has suspended.
  /// The frame that runs now, cut off from `suspended`, or null.
  Frame *running;
  /// The other frames beneath the boundary, innermost first, or null. The chain ends in `end`.
  Frame *suspended;
  Frame end;
  /// The task's frame while it waits; its parent is `suspended`.
  NativeFrame native;
  bool finished;
  uint64_t result;
};

} // namespace lull::rt

/// Before calling the body of `callee`. Null if the caller turns out to be aware after all.
LULL_ABI_EXPORT lull::rt::Boundary *LULL_ABI(enter)(const lull::rt::Function *callee);
/// The body is suspending. Returns its result once it has finished.
LULL_ABI_EXPORT uint64_t LULL_ABI(block)(lull::rt::Boundary *boundary);
LULL_ABI_EXPORT void LULL_ABI(leave)(lull::rt::Boundary *boundary);
