// The original symbol stays, with its signature, as a checked entry.
//
// A caller that can cope with a suspension first stores the callee's address in the per-thread
// state. The entry clears that word and runs the body if it finds itself there. Any other caller
// gets a call that blocks until the result is there.
#pragma once

#include "Thunks.h"

namespace lull {

/// Fills the function, whose code has moved to `Own`.
void buildEntry(llvm::Function &F, const Body &Own, bool MustJump, Thunks &Shared,
                RuntimeBuilder &B);

} // namespace lull
