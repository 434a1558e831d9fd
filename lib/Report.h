// What the user is told: errors, warnings and remarks.
#pragma once

#include "Plan.h"

#include "llvm/Support/PrettyStackTrace.h"

namespace lull {

void reportError(const llvm::Instruction &Where, const llvm::Twine &Message);
void reportObstacle(const llvm::Function &F, const Obstacle &Found, const AwaitGraph &Graph);

/// Emits the remarks, and the warning about large frames. Call it before rewriting.
void reportPlan(llvm::Module &M, const ModulePlan &Plan, const Options &Opts);

/// Such as "f calls g (a.c:3), which calls lull_yield (a.c:9)".
std::string describeCause(const llvm::Function &F, const AwaitGraph &Graph);

/// Completes "pinned because ...".
llvm::StringRef describe(PinReason Reason);

/// Names the function if the compiler crashes while this exists.
class CrashContext : public llvm::PrettyStackTraceEntry {
public:
  explicit CrashContext(const llvm::Function &F) : Name(F.getName()) {}
  void print(llvm::raw_ostream &Out) const override {
    Out << "Lowering the awaits of '" << Name << "'\n";
  }

private:
  std::string Name;
};

} // namespace lull
