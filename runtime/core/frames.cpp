// What a general-form body calls to suspend and to finish. The specialised form does the same
// inline.
#include "core/frames.h"

#include <string.h>

using namespace lull;
using namespace lull::rt;

static Frame *new_frame(const Function *function) {
  auto *frame = static_cast<Frame *>(allocate(function->frame_size));
  frame->function = function;
  return frame;
}

/// `state` counts from one, so that the body can test and choose it in one instruction. It is zero
/// for a frame without the field.
static Frame *link_frame(Frame *frame, uint32_t state) {
  if (state)
    state_field(frame) = state - 1;
  *thread().link = frame;
  thread().link = &frame->parent;
  return frame;
}

// Apart, so that the common paths save no registers.
[[gnu::noinline]] static Frame *save_slowly(const Function *function, uint32_t state) {
  return link_frame(new_frame(function), state);
}

/// Links the activation's frame behind its callee's, making one if `frame` is null.
LULL_ABI_EXPORT Frame *LULL_ABI(save)(const Function *function, Frame *frame, uint32_t state) {
  if (!frame && !has_small_block(function->frame_size)) [[unlikely]]
    return save_slowly(function, state);
  return link_frame(frame ? frame : new_frame(function), state);
}

/// The same for a body that keeps values at `home`: its frame, or until it has one `stack_area`.
LULL_ABI_EXPORT Frame *LULL_ABI(save_area)(const Function *function, Frame *home, uint32_t state,
                                           const Frame *stack_area) {
  if (home == stack_area) {
    home = new_frame(function);
    memcpy(home + 1, stack_area + 1, function->frame_size - sizeof(Frame));
  }
  return link_frame(home, state);
}

LULL_ABI_EXPORT LULL_RARELY_CALLED void *LULL_ABI(refill)(unsigned size_class) {
  return refill(size_class);
}

LULL_ABI_EXPORT void LULL_ABI(finish)(Frame *frame, uint64_t result) {
  LULL_TAIL_CALL finish(frame, result);
}

LULL_ABI_EXPORT void LULL_ABI(suspended)(Frame *frame) { end_suspended_turn(frame); }

/// Room for a result that is wider than a word, until the parent has read it.
LULL_ABI_EXPORT void *LULL_ABI(result_buffer)(size_t size) {
  Thread &self = thread();
  if (size > self.result_buffer_size) [[unlikely]] {
    give_back_lone(self.result_buffer);
    self.result_buffer = obtain_lone(size);
    self.result_buffer_size = size;
  }
  return self.result_buffer;
}
