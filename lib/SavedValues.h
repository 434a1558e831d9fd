// Once resumes can enter a function in the middle, gives every use of a saved value a definition
// that reaches it.
#pragma once

#include "Plan.h"

namespace lull {

struct ResumePaths {
  llvm::BasicBlock *Start;
  /// The address of the stack area or of the frame, whichever is in use.
  llvm::Value *Home;
  /// By slot, its value in `Restore`.
  llvm::ArrayRef<llvm::Value *> Restored;
  llvm::BasicBlock *Restore;
  /// By state. There are raises only for states with a handler.
  llvm::ArrayRef<llvm::BasicBlock *> Resumes;
  llvm::ArrayRef<llvm::BasicBlock *> Raises;
};

void reconnectSavedValues(const FunctionPlan &Plan, const ResumePaths &Paths, RuntimeBuilder &B);

} // namespace lull
