// Inlines the fast paths of the runtime's busiest functions. They are written once, in the
// runtime's own C++, and this library carries them as bitcode.
#pragma once

#include "lull/Lowering.h"

#include "llvm/IR/Function.h"

namespace lull {

/// Returns whether it inlined any. It does nothing for another architecture than the host's.
bool inlineFastPaths(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Callers,
                     const Options &Opts);

} // namespace lull
