// Where each alloca must live, given that the native stack is gone after a suspension.
#pragma once

#include "Flow.h"

namespace lull {

/// A local of which neither contents nor address outlive an await stays on the native stack.
enum class Placement : uint8_t {
  /// Its contents outlive an await, but it is small and nothing remembers its address: it moves
  /// into the frame.
  Movable,
  /// In storage that is taken when the function needs it, whether or not it suspends.
  Pinned,
};

enum class PinReason : uint8_t {
  PassedToAwait,
  Escapes,
  AddressIsLive,
  TooLarge,
  Dynamic,
  Sanitized
};

struct Local {
  /// Null once it has been replaced.
  llvm::AllocaInst *Alloca = nullptr;
  Placement Place = Placement::Pinned;
  /// Zero for a dynamic alloca.
  uint64_t Size = 0;
  llvm::Align Alignment;
  Span Lifetime;
  /// In the frame or in the pinned block, once that is laid out.
  uint64_t Offset = 0;
  /// Pinned in an allocation of its own instead.
  bool IsSeparate = false;

  // For reports.
  PinReason Reason = PinReason::Dynamic;
  std::string Name;
  const llvm::DILocalVariable *Variable = nullptr;
  /// The use that pinned it.
  llvm::DebugLoc Witness;
};

/// Returns the allocas that cannot stay native. One that can loses its lifetime markers if a resume
/// would skip their start.
std::vector<Local> placeLocals(llvm::Function &F, Flow &Order);

void removeLifetimeMarkers(llvm::AllocaInst &Alloca);

} // namespace lull
