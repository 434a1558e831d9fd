// Checks a layout with analyses that share nothing with those that made it: textbook dataflow for
// values, and LLVM's StackLifetime for locals. It is quadratic, so it is for tests.
#pragma once

#include "Plan.h"

namespace lull {

/// The pairs of locals that may be alive together. Made before pinning replaces them.
class LocalOverlaps {
public:
  LocalOverlaps(llvm::Function &F, llvm::ArrayRef<Local> Locals);
  llvm::ArrayRef<std::pair<size_t, size_t>> pairs() const { return Pairs; }

private:
  std::vector<std::pair<size_t, size_t>> Pairs;
};

/// Describes the first fault, or returns empty: a live value that is not saved, two things that are
/// live together and share bytes, or a saved stack address.
std::string findLayoutFault(const FunctionPlan &Plan, const LocalOverlaps &Overlaps);

} // namespace lull
