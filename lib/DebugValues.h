// Keeps variables' debug records true as their values move: right, or absent, and never wrong.
#pragma once

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

namespace lull {

/// The records that name the value, as a variable's value or as its address.
llvm::SmallVector<llvm::DbgVariableRecord *> debugRecordsOf(llvm::Value &V);

/// The variables of `Old` now live at `Base + Offset`, from just after `Ready`. If `Holder` is
/// given, it is an alloca that holds `Base` throughout.
void redirectVariables(llvm::AllocaInst &Old, llvm::Value *Base, uint64_t Offset,
                       llvm::AllocaInst *Holder, llvm::Instruction *Ready);

/// The records that are their variable's only one, and so hold wherever their value is live.
llvm::DenseSet<llvm::DbgVariableRecord *> findSoleRecords(llvm::Function &F);

/// Drops the locations that a resume can reach without passing their value's definition.
/// Arguments count as defined in `Start`.
void dropStaleLocations(llvm::Function &F, llvm::BasicBlock *Start);

} // namespace lull
