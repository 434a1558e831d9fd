// The thunks for every body whose arguments and result all travel in integer registers. On these
// targets such a body ignores the registers that it has no parameter for, so one prototype serves.
// The pass generates thunks for other bodies.
#include "core/boundary.h"
#include "core/frames.h"

#if LULL_HAS_TAIL_CALLS

using namespace lull;
using namespace lull::rt;

using Word = uint64_t;

/// The frame is the body's last parameter, whichever that is.
LULL_ABI_EXPORT void LULL_ABI(resume_body)(Frame *frame, Word result) {
  using Body = Word(Frame *, Frame *, Frame *, Frame *, Frame *, Frame *);
  static_assert(abi::register_arguments == 6);
  thread().result = result;
  auto *body = reinterpret_cast<Body *>(frame->function->body);
  result = body(frame, frame, frame, frame, frame, frame);
  if (thread().link)
    return end_suspended_turn(frame);
  LULL_TAIL_CALL finish(frame, result);
}

/// For a body that finds its frame in the per-thread state, and that may be its own entry.
LULL_ABI_EXPORT void LULL_ABI(resume_entry)(Frame *frame, Word result) {
  void *body = frame->function->body;
  thread().result = result;
  thread().resuming = frame;
  thread().callee = body;
  result = reinterpret_cast<Word (*)()>(body)();
  if (thread().link)
    return end_suspended_turn(frame);
  LULL_TAIL_CALL finish(frame, result);
}

/// Calls a body for a caller that cannot suspend, and blocks if it must.
LULL_ABI_EXPORT Word LULL_ABI(call_blocking)(Word a, Word b, Word c, Word d, Word e,
                                             const Function *callee) {
  Boundary *boundary = LULL_ABI(enter)(callee);
  Word result =
      reinterpret_cast<Word (*)(Word, Word, Word, Word, Word)>(callee->body)(a, b, c, d, e);
  if (thread().link && boundary) [[unlikely]]
    result = LULL_ABI(block)(boundary);
  LULL_ABI(leave)(boundary);
  return result;
}

#endif
