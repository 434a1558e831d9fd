// What users call their functions and variables, and where those are, for messages and tables.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

#include <string>

namespace lull {

/// Demangled, without parameters, and of bounded length.
std::string sourceName(const llvm::Function &F);
std::string sourceName(const llvm::DISubprogram &Subprogram);

/// The name of a call's target, or a description of it.
std::string calleeName(const llvm::CallBase &Call);

/// The variable that a value or an alloca holds, if debug information says so.
llvm::DILocalVariable *variableOf(llvm::Value &V);

/// That variable's name, else the value's own, else its kind.
std::string valueName(llvm::Value &V);

/// "file:line", or empty.
std::string placeOf(const llvm::DebugLoc &Location);

} // namespace lull
