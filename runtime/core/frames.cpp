// What a general-form body calls to suspend and to finish. The specialised form does the same inline.
#include "core/frames.h"

#include <stdlib.h>
#include <string.h>

using namespace lull;
using namespace lull::rt;

static Frame *open_frame(const Function *function) {
  auto *frame = static_cast<Frame *>(allocate(function->frame_size));
  frame->function = function;
  *thread().link = frame;
  thread().link = &frame->parent;
  return frame;
}

/// Links the activation's frame behind its callee's, making one if `frame` is null.
LULL_ABI_EXPORT Frame *LULL_ABI(save)(const Function *function, Frame *frame) {
  if (!frame)
    return open_frame(function);
  end_chain(frame);
  return frame;
}

/// The same for a body that keeps values at `home`: its frame, or until it has one `stack_area`.
LULL_ABI_EXPORT Frame *LULL_ABI(save_area)(const Function *function, Frame *home,
                                           const Frame *stack_area) {
  if (home != stack_area) {
    end_chain(home);
    return home;
  }
  Frame *frame = open_frame(function);
  memcpy(frame + 1, stack_area + 1, function->frame_size - sizeof(Frame));
  return frame;
}

/// Releases a frame that has returned and hands its result to its parent.
LULL_ABI_EXPORT void LULL_ABI(finish)(Frame *frame, uint64_t result) {
  Frame *parent = release_frame(frame);
  thread().task->frame = parent;
#if LULL_HAS_TAIL_CALLS
  [[clang::musttail]] return parent->function->resume(parent, result);
#else
  thread().result = result;
  thread().handing_over = true;
#endif
}

/// Releases a resumed frame whose last act, an await that needs no frame, is suspending.
LULL_ABI_EXPORT void LULL_ABI(abandon)(Frame *frame) { end_chain(release_frame(frame)); }

/// Room for a result that is wider than a word, until the parent has read it.
LULL_ABI_EXPORT void *LULL_ABI(result_buffer)(size_t size) {
  Thread &self = thread();
  if (size > self.result_buffer_size) [[unlikely]] {
    self.result_buffer = realloc(self.result_buffer, size);
    self.result_buffer_size = size;
    if (!self.result_buffer)
      fatal("out of memory: a result of %zu bytes", size);
  }
  return self.result_buffer;
}
