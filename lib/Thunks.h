// The code around bodies. All bodies of one prototype share it, and differ in their descriptors.
#pragma once

#include "Bodies.h"

namespace lull {

class Thunks {
public:
  explicit Thunks(RuntimeBuilder &B) : B(B) {}

  /// Resumes a general body, and passes control on when that ends.
  llvm::Function *resumer(const Body &Target);

  /// Calls a body for a caller that cannot suspend, and blocks if it must. The arguments are the
  /// body's own, less the frame.
  llvm::CallInst *emitBlockingCall(const Body &Target, llvm::ArrayRef<llvm::Value *> Arguments);

private:
  /// Takes those arguments and then the descriptor.
  llvm::Function *blocker(const Body &Target);
  /// Whether the runtime has thunks that serve, if `Spare` registers are needed besides.
  bool fitsRegisters(const Body &Target, unsigned Spare) const;
  using Kind = std::tuple<llvm::FunctionType *, llvm::FunctionType *, llvm::AttributeList, unsigned,
                          unsigned>;
  Kind kindOf(const Body &Target) const;
  llvm::Function *begin(llvm::FunctionType *Type, llvm::AttributeList Attributes,
                        llvm::StringRef Name);

  RuntimeBuilder &B;
  llvm::DenseMap<Kind, llvm::Function *> Resumers;
  llvm::DenseMap<Kind, llvm::Function *> Blockers;
};

/// Ends a resume function, given what the body returned.
void emitEndOfResume(RuntimeBuilder &B, const Body &Target, llvm::Value *Frame,
                     llvm::Value *Returned);

} // namespace lull
