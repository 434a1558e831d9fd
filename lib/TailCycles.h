// Which functions may call each other in tail position without end.
#pragma once

#include "Bodies.h"

namespace lull {

/// The functions on a cycle of tail calls that passes through a checked entry. Programs rely on
/// such calls staying jumps. An unknown callee is taken to be any reachable function of its type.
llvm::DenseSet<const llvm::Function *>
findTailCyclesThroughEntries(llvm::ArrayRef<FunctionPlan> Plans, const Bodies &All);

} // namespace lull
