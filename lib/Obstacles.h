// What keeps a function that awaits from being lowered.
#pragma once

#include "AwaitGraph.h"

namespace lull {

struct Obstacle {
  const llvm::Instruction *Where;
  /// Completes "it ...".
  llvm::StringRef What;
  /// Otherwise the function stays as it is, and a task that waits beneath it keeps its stack.
  bool IsError = false;
};

std::optional<Obstacle> findObstacle(const llvm::Function &F, const AwaitGraph &Graph);

/// Why no frame can hold a value of this type, or empty.
llvm::StringRef whyUnsavable(llvm::Type *T, const llvm::DataLayout &DL);

} // namespace lull
