// Makes a debugger's breakpoint on a function stop once for each call, and not at each resume.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lull {

/// Puts the test for a resume on line 0. The back end ends the prologue before the first branch; if
/// that is on no line, debuggers go on to the first that is. Only for code that is not optimised:
/// without a frame pointer gdb stops at the first instruction, or even in the next function.
void hidePrologue(llvm::Function &F);

/// For a function that is not optimised: whether `hidePrologue` would fail, because arguments are
/// fetched from the stack before its code. It then needs an entry copy, which tests nothing.
bool needsCopyForDebugger(const llvm::Function &F);

/// Debuggers also stop at a symbol that has the function's name. So if nothing outside the module
/// knows the entry by name, the body gets it.
void passNameToBody(llvm::Function &Entry, llvm::Function &Body);

/// Renames a clone's own subprogram, from `name` to `name.resume`, and mends its variables' types.
void describeAsResumeCopy(llvm::Function &Resume, const llvm::ValueToValueMapTy &Copies);

} // namespace lull
