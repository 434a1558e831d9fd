// Where a function pushes its pinned block: as late as it can, so that paths that use no pinned
// local pay nothing.
#pragma once

#include "Locals.h"

#include "llvm/IR/Dominators.h"

namespace lull {

/// One of these blocks dominates each use of the locals, and no run passes through two, or one
/// twice.
llvm::SmallVector<llvm::BasicBlock *, 2> choosePinSites(llvm::ArrayRef<Local *> Locals,
                                                        const Flow &Order,
                                                        const llvm::DominatorTree &Dominators);

} // namespace lull
