// Gives offsets to things that each need some bytes for part of a function's run.
#pragma once

#include "Flow.h"

namespace lull {

struct PackedItem {
  uint64_t Size;
  llvm::Align Alignment;
  Span Lifetime;
  /// Receives the result.
  uint64_t *Offset;
};

/// Items whose spans do not meet may share bytes. None lies before `Start`. Returns the end.
uint64_t pack(llvm::ArrayRef<PackedItem> Items, uint64_t Start);

} // namespace lull
