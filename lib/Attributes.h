// Suspending is a return with a meaningless value, and resuming is a call with meaningless
// arguments. So of a function's promises only those about the ABI and code generation stay true.
#pragma once

#include "llvm/IR/Attributes.h"

namespace lull {

llvm::AttributeList keepTrueAttributes(llvm::LLVMContext &Context, llvm::AttributeList Attributes,
                                       unsigned ParameterCount);

/// What a helper that passes a function's arguments on must share with it.
llvm::AttributeSet targetAttributes(llvm::LLVMContext &Context, llvm::AttributeSet Function);

} // namespace lull
