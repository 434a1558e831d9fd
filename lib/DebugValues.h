// Keeps variables' debug records true as their values move: right, or absent, and never wrong.
//
// With optimisation every location is a value record, which holds only along the paths that pass
// it. A resume passes none, so what is still true is said again after each await, and the rest
// lapses. Without optimisation variables are declared, in memory that an alloca points to
// throughout.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

namespace lull {

/// The records that name the value, as a variable's value or as its address.
llvm::SmallVector<llvm::DbgVariableRecord *> debugRecordsOf(llvm::Value &V);

/// Restates the declarations whose address is no alloca, such as an `sret` argument, which a resume
/// does not bring back.
void anchorDeclarations(llvm::Function &F);

/// Turns the declarations and assignments of the variables in these allocas into value records.
void useValueRecords(llvm::Function &F, llvm::ArrayRef<llvm::AllocaInst *> Allocas);

/// The variables of `Old` now live at `Base + Offset`, from just after `Ready`. If `Holder` is
/// given, it is an alloca that holds `Base` throughout.
void redirectVariables(llvm::AllocaInst &Old, llvm::Value *Base, uint64_t Offset,
                       llvm::AllocaInst *Holder, llvm::Instruction *Ready);

/// The record's one value is to be read from `Base + Offset` instead, if that can be expressed.
void readFromMemory(llvm::DbgVariableRecord &Record, llvm::Value *Base, uint64_t Offset);

/// Repeats, at the top of each of the blocks, the records that hold there and name only constants
/// and values that survive.
void restateVariables(llvm::Function &F, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                      llvm::function_ref<bool(llvm::Value *)> Survives);

/// Moves the records of arguments that precede the first line of `From` to the top of `To`, so that
/// they hold in code that is put between.
void hoistArgumentRecords(llvm::BasicBlock &From, llvm::BasicBlock &To);

/// Drops the locations that a resume can reach without passing their value's definition, and
/// readies the rest for the back end. Arguments count as defined in `Start`.
void finishLocations(llvm::Function &F, llvm::BasicBlock *Start);

} // namespace lull
