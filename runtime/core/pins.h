// Pinned storage: each task has a stack of pooled blocks for the locals that must not move.
// Popping to a mark releases whatever an exception or a longjmp left above it.
#pragma once

#include "core/state.h"

namespace lull::rt {

struct alignas(abi::grain) Pin {
  /// Kept in the low bits of the size. Every kind but `locals` is a FinalisedPin.
  enum Kind : uint8_t { locals, apart, boundary };

  Pin *below;
  size_t size_and_kind;

  size_t size() const { return size_and_kind & ~size_t{abi::grain - 1}; }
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
Pin *push_pin(size_t size, Pin::Kind kind);

/// Releases every block above `mark`, which is one of the task's or null.
void unpin_to(Task *task, Pin *mark);

} // namespace lull::rt
