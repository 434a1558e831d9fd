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

/// Repeats after each await the debug records of the values that the frame holds. Call it before
/// the awaits are rewritten.
void restateSavedVariables(const FunctionPlan &Plan, llvm::Function &Code);

} // namespace lull
