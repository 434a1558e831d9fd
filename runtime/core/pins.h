// Pinned storage: each task has a stack of pooled blocks for the locals that must not move.
// Popping to a mark releases whatever an exception or a longjmp left above it.
#pragma once

#include "core/memory.h"

namespace lull::rt {

struct alignas(abi::grain) Pin {
  /// Kept in the low bits of the size. Every kind but `locals` is a FinalisedPin.
  enum Kind : uint8_t { locals, apart, boundary, guard };

  Pin *below;
  uint32_t size_and_kind;
  uint32_t depth;

  size_t size() const { return size_and_kind & ~(abi::grain - 1); }
  Kind kind() const { return Kind(size_and_kind & (abi::grain - 1)); }
};

struct FinalisedPin : Pin {
  void (*finalise)(FinalisedPin *self);
};

/// A local in an allocation of its own, where a sanitizer can watch its edges.
struct ApartPin : FinalisedPin {
  void *memory;
  size_t length;
};

/// `size` counts the header and is a multiple of `abi::grain`.
[[gnu::always_inline]] inline Pin *push_pin(void *block, size_t size, Pin::Kind kind,
                                            uint32_t depth) {
  auto *pin = static_cast<Pin *>(block);
  Task *task = thread().task;
  pin->below = task->pins;
  pin->size_and_kind = uint32_t(size | kind);
  pin->depth = depth;
  return task->pins = pin;
}

[[gnu::always_inline]] inline Pin *push_pin(size_t size, Pin::Kind kind) {
  return push_pin(allocate(size), size, kind,
                  uint32_t(reinterpret_cast<uintptr_t>(__builtin_frame_address(0))));
}

/// Releases every block above `mark`, which is one of the task's or null.
void unpin_to(Task *task, Pin *mark);

} // namespace lull::rt
