// Turns a function into its state machine. With `call` for an await and `k` for its state:
//
//   entry:       frame = the frame to resume, or null      if frame: goto restore
//   start:       the function as it was, and after each await:
//                  r = call                                if suspending: goto suspend.k
//   after.k:       r = phi(r, result handed over)
//   suspend.k:   state = k, slots = the values live here   goto save
//   save:        make or reuse the frame, link it behind the callee's, store state and slots,
//   return restore:     load the slots                            switch state: resume.k, raise.k
//   resume.k:                                              goto after.k
//   raise.k:     raise the callee's exception into the await's landing pad
//
// This is the general form. Specialise.h derives the other from it.
#pragma once

#include "Bodies.h"

namespace lull {

struct Rewritten {
  /// Where the function's own code begins.
  llvm::BasicBlock *Start = nullptr;
  // In a function that is to be specialised, these are placeholders.
  llvm::Value *Frame = nullptr;
  llvm::Value *IsResuming = nullptr;
  llvm::Value *HandedResult = nullptr;
  /// The returns after which the activation is over.
  llvm::SmallVector<llvm::WeakVH, 2> Finishing;
  llvm::BasicBlock *Save = nullptr;
  /// The return after saving the frame. Any other passes a callee's outcome on.
  llvm::ReturnInst *Saving = nullptr;
  /// Whether saving a resumed frame also ends the suspension, as its caller would.
  bool SavingEndsChain = false;
  /// The stores that do so, which the entry copy has no need of.
  llvm::SmallVector<llvm::Instruction *, 2> ResumeOnly;
};

/// Moves the function's code into its body, leaving the original empty.
Rewritten rewrite(FunctionPlan &Plan, const Bodies &All, RuntimeBuilder &B);

/// Gives each call in a function that cannot be lowered its name, for the runtime's message.
void nameBlocker(llvm::Function &F, const AwaitGraph &Graph, RuntimeBuilder &B);

} // namespace lull
