// Computes cheap values again where they are used, instead of saving them.
#pragma once

#include "Flow.h"

namespace lull {

/// Replaces the uses of `Old` with what `Make` emits, once for each block that has one, just before
/// the first. `Make` may return `Old` to leave a block alone.
void replaceInEachBlock(llvm::Value &Old,
                        llvm::function_ref<llvm::Value *(llvm::Instruction *Before)> Make);

/// Sinks addresses at constant offsets, and of thread-local variables, past the awaits they cross,
/// and those within locals to their uses.
void recomputeCheapValues(Flow &Order);

} // namespace lull
