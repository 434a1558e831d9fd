// Splits a general body in two: an entry copy that knows it has no frame, and a resume copy that
// knows it has one and passes control to its parent itself.
#pragma once

#include "Rewrite.h"

namespace lull {

/// Turns the body into the entry copy, and returns the resume copy.
llvm::Function *specialise(const FunctionPlan &Plan, const Body &Own, const Rewritten &Parts,
                           RuntimeBuilder &B);

} // namespace lull
