// Chains of frames: resuming one, and passing control from a frame that has ended to its parent.
#pragma once

#include "core/memory.h"

#if defined(__x86_64__) || defined(__aarch64__)
#define LULL_HAS_TAIL_CALLS 1
#define LULL_TAIL_CALL [[clang::musttail]] return
#else
#define LULL_HAS_TAIL_CALLS 0
#define LULL_TAIL_CALL return
#endif

namespace lull::rt {

/// Only for a frame whose function has a state field.
inline uint32_t &state_field(Frame *frame) { return *reinterpret_cast<uint32_t *>(frame + 1); }

inline uint32_t state_of(Frame *frame) {
  const Function *function = frame->function;
  return abi::frame::has_state(function->state_count, function->handler_count) ? state_field(frame)
                                                                               : 0;
}

/// The length of the name at the start of the function's text.
inline int name_length(const Function *function) {
  int length = 0;
  while (function->text[length] && function->text[length] != abi::function::before_record)
    ++length;
  return length;
}

/// Returns the parent.
inline Frame *release_frame(Frame *frame) {
  Frame *parent = frame->parent;
  release(frame, frame->function->frame_size);
  return parent;
}

/// Ends the suspension that is under way, with `parent` beneath its frames.
inline void end_chain(Frame *parent) {
  *thread().link = parent;
  thread().link = nullptr;
}

/// Releases a frame that has returned and hands its result to its parent.
inline void finish(Frame *frame, uint64_t result) {
  Frame *parent = release_frame(frame);
  thread().task->frame = parent;
#if LULL_HAS_TAIL_CALLS
  LULL_TAIL_CALL parent->function->resume(parent, result);
#else
  thread().result = result;
  thread().handing_over = true;
#endif
}

/// Ends the turn of a resumed frame that is suspending. If it did so at an await that needs no
/// frame, its callee takes its place.
inline void end_suspended_turn(Frame *frame) {
  if (thread().link == &frame->parent)
    thread().link = nullptr;
  else
    end_chain(release_frame(frame));
}

/// Runs the frame, and its parents as each finishes, until one suspends or the chain ends.
inline void resume(Frame *frame, uint64_t result) {
  frame->function->resume(frame, result);
#if !LULL_HAS_TAIL_CALLS
  for (Thread &self = thread(); self.handing_over;) {
    self.handing_over = false;
    self.task->frame->function->resume(self.task->frame, self.result);
  }
#endif
}

} // namespace lull::rt
