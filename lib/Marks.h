// The string attributes through which frontends, and the two steps, tell each other about awaits.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/Function.h"

namespace lull::marks {

/// On a function or a call: it may suspend.
constexpr llvm::StringLiteral Async = "lull-async";
/// On a call: it was indirect, in a marked function.
constexpr llvm::StringLiteral Indirect = "lull-indirect";
/// On a function: lowering made it, or has dealt with it.
constexpr llvm::StringLiteral Lowered = "lull-lowered";
/// On a function that was renamed, or on a call that stands for another: what its user calls it.
constexpr llvm::StringLiteral SourceName = "lull-name";

} // namespace lull::marks
