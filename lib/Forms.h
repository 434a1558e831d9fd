// Which functions get the specialised form. It is faster, and about twice the code.
#pragma once

#include "Plan.h"

namespace lull {

struct Investment {
  llvm::DenseSet<const llvm::Function *> Specialised;
  /// Those of them that await in a loop, or are awaited in one.
  llvm::SmallVector<llvm::Function *> Busy;
};

/// The functions on which the module's allowance of extra code is best spent.
Investment chooseSpecialised(llvm::Module &M, const AwaitGraph &Graph, const Options &Opts);

/// Whether a second copy of the body would behave like the first.
bool canClone(const llvm::Function &F);

/// Whether a landing pad's selector may be saved in a frame. Its values are private to a function,
/// so the body must be neither cloned nor inlined.
bool savesSelector(llvm::Function &F, llvm::ArrayRef<Await> States, Flow &Order);

SlotLimits slotLimits(const FunctionPlan &Plan);

/// Whether the pinned block is pushed and popped inline.
bool inlinesPins(const FunctionPlan &Plan);

} // namespace lull
