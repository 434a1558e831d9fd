// Which calls are await points, which functions contain one, and why.
#pragma once

#include "lull/Lowering.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace lull {

/// The function that a call names, seen through aliases, or null.
llvm::Function *calleeOf(const llvm::CallBase &Call);

/// Whether a call is sure to run the definition in this module, or one that means the same.
bool reachesOwnDefinition(const llvm::CallBase &Call);

/// Whether the call is one of those that the pass expands in place.
enum class Primitive : uint8_t { None, Await, Yield, Suspend };
Primitive primitiveOf(const llvm::CallBase &Call);

enum class AwaitReason : uint8_t {
  RuntimeFunction,
  Marked,
  CalleeAwaits,
  IndirectInMarkedFunction,
  TypeOfAsyncFunction,
  AllCalls,
};

enum class Certainty : uint8_t {
  /// Through direct calls and marks alone.
  Proven,
  /// Through an indirect call.
  Likely,
  /// Only because of `calls=all`.
  Possible,
};

class AwaitGraph {
public:
  struct Node {
    /// The await point that was found first. Following these leads to a root cause.
    llvm::CallBase *Cause;
    AwaitReason Reason;
    Certainty Sureness;
  };

  /// A function in `Unlowerable` blocks instead of suspending, so calling it is no await point.
  AwaitGraph(llvm::Module &M, const Options &Opts,
             llvm::DenseSet<const llvm::Function *> Unlowerable = {});

  std::optional<AwaitReason> reasonFor(const llvm::CallBase &Call) const;

  /// The definitions that contain an await point and are not lowered yet.
  const llvm::MapVector<llvm::Function *, Node> &functions() const { return Nodes; }
  const Node *nodeOf(const llvm::Function *F) const;

  /// The await points from the function's cause down to the root cause.
  llvm::SmallVector<const Node *> causeChain(const llvm::Function &F) const;

private:
  bool suspends(const llvm::Function &F) const;
  bool isHarmless(const llvm::CallBase &Call, const llvm::Function *Callee) const;

  bool AllCalls;
  llvm::TargetLibraryInfoImpl Library;
  mutable llvm::DenseMap<const llvm::Function *, bool> InSystemLibrary;
  llvm::DenseSet<const llvm::Function *> Unlowerable;
  llvm::MapVector<llvm::Function *, Node> Nodes;
  /// The types of the suspending functions whose address is taken.
  llvm::DenseSet<llvm::FunctionType *> AsyncTypes;
};

} // namespace lull
