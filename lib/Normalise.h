// Brings a function into the shape that the later steps assume, without changing what it does.
#pragma once

#include "AwaitGraph.h"

namespace lull {

/// The call is the last thing that its block does.
struct Await {
  llvm::CallBase *Call;
  /// Where it returns to. That block has no other predecessor.
  llvm::BasicBlock *After;
  /// The call's only user, if it has any: the result, whether returned or handed over later.
  llvm::PHINode *Result;
  /// Whether an exception may be in flight or being handled.
  bool InHandler = false;
};

struct NormalForm {
  std::vector<Await> Awaits;
  /// Nothing of the function outlives these, so they need no state.
  llvm::SmallVector<llvm::CallInst *, 0> MustTailAwaits;
  bool HasMustTailCall = false;
};

/// Removes unreachable blocks, and the unwind edges of primitives, which never throw. It comes
/// first, since it may remove awaits.
bool removeDeadPaths(llvm::Function &F);

/// Afterwards every block is reachable, a `byval` argument is only read at the start, an invoke's
/// result has a block of its own, and no value leaves an await-free loop except through a phi.
NormalForm normalise(llvm::Function &F, const AwaitGraph &Graph);

/// Whether the function returns the await's result, or never gets it, and does nothing else.
bool isLastAct(const Await &A);

} // namespace lull
