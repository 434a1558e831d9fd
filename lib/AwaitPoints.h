// What one await point becomes: a call and a test, or for the runtime's primitives less than that.
#pragma once

#include "Bodies.h"

namespace lull {

/// An await after expansion. The builder is left at the end of a block that lacks its terminator.
struct Expanded {
  /// Null if the await always suspends.
  llvm::Value *Suspending = nullptr;
  /// When it does not. Null for void.
  llvm::Value *Result = nullptr;
  /// The callee's flag, if it returns one, and the call that returned it.
  llvm::Value *Flag = nullptr;
  llvm::CallBase *Call = nullptr;
  /// Where the next frame is to be linked, if that is known and has not been stored.
  llvm::Value *Link = nullptr;
};

/// Replaces the call and the branch after it. A path on which a future is already complete goes
/// straight to `A.After`. `Inline` trades size for speed.
Expanded expandAwait(const Await &A, const Bodies &All, bool Inline, RuntimeBuilder &B);

/// Tells the callee, through the per-thread state, that this call can cope with a suspension.
void makeAware(llvm::CallBase &Call, RuntimeBuilder &B);

} // namespace lull
