//===- Passes.h - Lull's passes for the new pass manager ------------------===//
#ifndef LULL_PASSES_H
#define LULL_PASSES_H

#include "lull/Lowering.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lull {

/// Applies parameters such as "strict;calls=all" to `Base`.
LULL_COMPILER_API llvm::Expected<Options> parseOptions(llvm::StringRef Parameters,
                                                       Options Base = {});

/// The parameters that `parseOptions` would turn into these options.
LULL_COMPILER_API std::string printOptions(const Options &Opts);

/// Makes the builder's default pipelines lower awaits, and teaches its parser the names `lull`,
/// `lull-prepare`, `lull-lower`, `verify<lull>`, `print<lull>` and `dot-lull`.
LULL_COMPILER_API void registerPasses(llvm::PassBuilder &Builder, const Options &Defaults = {});

} // namespace lull

#endif
