// Which values a frame holds, and where.
//
// A value that is live across an await is kept in one of two ways:
//   - in a slot: it stays in a register until the function suspends. Values that are never live at
//     the same await share a slot, and all awaits share the code that saves and restores slots.
//   - at home: it is stored when defined and loaded when used. Its home is in an area of the native
//     stack that is laid out like the frame, and in the frame itself once there is one.
// The number of slots is bounded, so the code grows with awaits plus values and not their product.
#pragma once

#include "Locals.h"

#include "llvm/IR/ValueHandle.h"

namespace lull {

struct Slot {
  llvm::Type *Type;
  uint64_t Offset = 0;
};

struct SavedValue {
  static constexpr unsigned AtHome = ~0U;

  /// It follows an argument into the lowered body.
  llvm::WeakTrackingVH Value;
  unsigned Slot = AtHome;
  /// For a value in a slot: the indices of the awaits that it is live across.
  llvm::SmallVector<unsigned> Awaits;
  uint64_t Offset = 0;
};

struct FrameLayout {
  std::vector<Slot> Slots;
  std::vector<SavedValue> Values;
  /// Whether any value or movable local is at home.
  bool HasHomes = false;
  /// A multiple of `abi::grain`.
  uint64_t Size = 0;
};

struct SlotLimits {
  /// For integers and pointers, and for every other type.
  unsigned Words;
  unsigned Others;
  /// Whether a narrow value may take a wide slot, at the price of a conversion at each await.
  bool MixesWidths;
};

/// Also gives the movable locals their offsets. Nothing is placed before `HeaderSize`.
FrameLayout layOutFrame(llvm::Function &F, Flow &Order, const llvm::LoopInfo &Loops,
                        std::vector<Local> &Locals, size_t AwaitCount, SlotLimits Limits,
                        uint64_t HeaderSize);

/// The alignment with which a value is kept in a frame.
llvm::Align savedAlignment(llvm::Type *T, const llvm::DataLayout &DL);

} // namespace lull
