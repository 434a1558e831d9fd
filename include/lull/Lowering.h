//===- Lowering.h - Turn awaits into state machines -----------------------===//
//
// The compiler library's two steps. Problems in the input are reported through
// LLVMContext::diagnose.
//
//===----------------------------------------------------------------------===//
#ifndef LULL_LOWERING_H
#define LULL_LOWERING_H

#include <cstdint>

#define LULL_COMPILER_API __attribute__((visibility("default")))

namespace llvm {
class Module;
} // namespace llvm

namespace lull {

struct Options {
  enum class FormChoice : uint8_t { Automatic, General, Specialised };

  /// A function that provably waits but cannot be lowered is an error.
  bool Strict = false;
  /// Any indirect or external call may wait.
  bool AllCalls = false;
  /// Reach the per-thread state through a call, as code in a JIT must.
  bool ContextByCall = false;
  /// Check each frame layout with an independent analysis.
  bool Verify = false;
  FormChoice Form = FormChoice::Automatic;
  /// Warn about a function that holds more bytes while suspended. Zero is no limit.
  uint64_t FrameLimit = 0;
};

/// Records what optimisation would erase, and makes a `main` that waits a task. Run it before any
/// optimisation. Returns whether the module changed.
LULL_COMPILER_API bool prepareAwaits(llvm::Module &M, const Options &Opts);

/// Lowers every function that can suspend and is not lowered yet. Run it after optimisation.
/// Returns whether the module changed.
LULL_COMPILER_API bool lowerAwaits(llvm::Module &M, const Options &Opts);

} // namespace lull

#endif
