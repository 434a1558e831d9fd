// The internal function that each lowered function's code moves into, and how to call it.
#pragma once

#include "Plan.h"

namespace lull {

/// How a body that serves resumes learns of its frame, which is null on a first entry.
enum class FramePassing : uint8_t {
  /// It serves none.
  None,
  LastParameter,
  /// Through the per-thread state, because a `musttail` call fixes its prototype.
  ThreadWord,
};

struct Body {
  llvm::Function *Code;
  llvm::GlobalVariable *Descriptor;
  /// The original's. A variadic body takes a pointer to a started `va_list` instead.
  llvm::FunctionType *SourceType;
  FramePassing Frame;
  /// Returns `{result, flag}`: all ones when suspending, else zero. This spares the caller a look
  /// at the per-thread state, which says the same.
  bool ReturnsFlag;
  /// Callers in this module may skip the checked entry.
  bool IsDirect;
  /// None does, so the code goes back behind the entry's check. Until then it has its prototype.
  bool StaysInEntry = false;
};

class Bodies {
public:
  /// Creates an empty body and an uninitialised descriptor for each function.
  Bodies(llvm::ArrayRef<FunctionPlan> Plans, RuntimeBuilder &B);

  const Body &of(const llvm::Function &F) const { return ByFunction.find(&F)->second; }

  /// The body that this call can run directly, or null.
  const Body *targetOf(const llvm::CallBase &Call) const;

private:
  llvm::DenseMap<const llvm::Function *, Body> ByFunction;
};

/// Calls a body, or through `Code` another one of its kind. With `Replacing`, the call unwinds to
/// the same place and carries the same bundles.
llvm::CallBase *callBody(RuntimeBuilder &B, const Body &Target, llvm::Value *Code,
                         llvm::ArrayRef<llvm::Value *> Arguments, llvm::Value *Frame,
                         llvm::CallBase *Replacing = nullptr);

/// Of such a call. The result is null for void; the flag is the body's own or null.
llvm::Value *resultOf(RuntimeBuilder &B, const Body &Target, llvm::Value *Returned);
llvm::Value *flagOf(RuntimeBuilder &B, const Body &Target, llvm::Value *Returned);
llvm::Value *isSuspending(RuntimeBuilder &B, const Body &Target, llvm::Value *Returned);

} // namespace lull
