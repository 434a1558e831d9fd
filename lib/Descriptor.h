// The constant that a frame points to: how to resume it, its size, and the text for backtraces.
#pragma once

#include "Plan.h"

namespace lull {

/// Everything but the two functions, which are null.
llvm::GlobalVariable *createDescriptor(const FunctionPlan &Plan, RuntimeBuilder &B);

/// Either may be null.
void setDescriptorFunctions(llvm::GlobalVariable &Descriptor, llvm::Function *Resume,
                            llvm::Function *Body);

} // namespace lull
