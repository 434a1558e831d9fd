// Moves pinned locals off the native stack, into the task's stack of pooled blocks.
#pragma once

#include "Locals.h"
#include "Runtime.h"

#include "llvm/IR/Dominators.h"

namespace lull {

/// The calls that push and pop a function's one block of fixed size.
struct PinnedBlock {
  /// With the header. Zero if there is no block.
  uint64_t Size = 0;
  llvm::SmallVector<llvm::CallInst *, 2> Pushes;
  llvm::SmallVector<llvm::CallInst *, 2> Pops;
  /// Some return is also reached by a path that does not push.
  bool MayBeUnpushed = false;
  /// Uses that keep the block in the frame where nothing else would. See `has_live_pin_above`.
  llvm::SmallVector<llvm::Instruction *, 0> KeepAlive;
};

/// Replaces the pinned allocas, and releases callees' leftovers where an exception is caught. It
/// changes no block or edge. It may add movable locals, for the debugger.
PinnedBlock pinLocals(llvm::Function &F, std::vector<Local> &Locals, llvm::ArrayRef<Await> Awaits,
                      const Flow &Order, llvm::DominatorTree &Dominators, RuntimeBuilder &B);

/// Replaces the calls with their fast paths.
void inlinePinCalls(const PinnedBlock &Block, RuntimeBuilder &B);

} // namespace lull
