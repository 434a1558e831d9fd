// Operations on whole functions that several steps need.
#pragma once

#include "llvm/IR/Function.h"

namespace lull {

/// Moves the blocks, with their personality and debug information, into an empty function whose
/// parameters begin like those of `From`.
void moveCode(llvm::Function &From, llvm::Function &To);

/// Returns a new entry block that holds the old one's allocas and lacks its terminator.
llvm::BasicBlock *prependEntryBlock(llvm::Function &F, const llvm::Twine &Name);

/// Folds the branches and merges the blocks that rewriting leaves behind.
void tidy(llvm::Function &F);

} // namespace lull
