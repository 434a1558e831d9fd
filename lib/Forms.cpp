#include "Forms.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace lull;

namespace {

// In IR instructions.
constexpr unsigned LargestSpecialised = 800;
constexpr unsigned SmallestAllowance = 4000;
/// Past the smallest, the allowance is this fraction of the module.
constexpr unsigned AllowanceDivisor = 16;
/// What saving, restoring and finishing inline add to a function.
constexpr unsigned FixedCost = 30;

/// Adds the functions that await in a loop or call themselves, and what those calls reach.
void noteRepeatedAwaits(Function &F, const AwaitGraph &Graph, DenseSet<const Function *> &Hot) {
  for (auto Component = scc_begin(&F); !Component.isAtEnd(); ++Component) {
    bool Repeats = Component.hasCycle();
    for (BasicBlock *Block : *Component) {
      for (Instruction &I : *Block) {
        auto *Call = dyn_cast<CallBase>(&I);
        if (Call && (Repeats || calleeOf(*Call) == &F) && Graph.reasonFor(*Call))
          for (const Function *Involved : {&F, calleeOf(*Call)})
            Hot.insert(Involved);
      }
    }
  }
}

} // namespace

Investment lull::chooseSpecialised(Module &M, const AwaitGraph &Graph, const Options &Opts) {
  struct Candidate {
    Function *F;
    unsigned Cost;
  };
  std::vector<Candidate> Candidates;
  Investment Chosen;
  DenseSet<const Function *> Hot;
  for (const auto &[F, Node] : Graph.functions()) {
    if (F->hasOptNone() || Opts.Form == Options::FormChoice::General)
      continue;
    unsigned Size = F->getInstructionCount();
    if (Opts.Form == Options::FormChoice::Specialised) {
      Chosen.Specialised.insert(F);
      Chosen.Busy.push_back(F);
    } else if (Node.Sureness != Certainty::Possible && Size <= LargestSpecialised &&
               !F->hasOptSize() && !F->hasFnAttribute(Attribute::Cold)) {
      Candidates.push_back({F, Size + FixedCost});
      noteRepeatedAwaits(*F, Graph, Hot);
    }
  }
  if (Candidates.empty())
    return Chosen;

  auto Rank = [&](const Candidate &C) {
    return std::tuple(!C.F->hasFnAttribute(Attribute::Hot), !Hot.contains(C.F), C.Cost);
  };
  stable_sort(Candidates, [&](const Candidate &Left, const Candidate &Right) {
    return Rank(Left) < Rank(Right);
  });
  unsigned Allowance = std::max(SmallestAllowance, M.getInstructionCount() / AllowanceDivisor);
  for (const Candidate &C : Candidates) {
    if (C.Cost <= Allowance) {
      Allowance -= C.Cost;
      Chosen.Specialised.insert(C.F);
      if (Hot.contains(C.F))
        Chosen.Busy.push_back(C.F);
    }
  }
  return Chosen;
}

bool lull::savesSelector(const Function &F, ArrayRef<Await> States) {
  if (none_of(States, [](const Await &A) { return A.InHandler; }))
    return false;
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && Call->getIntrinsicID() == Intrinsic::eh_typeid_for;
  });
}

bool lull::canClone(const Function &F, ArrayRef<Await> States) {
  return !savesSelector(F, States) && none_of(F, [](const BasicBlock &Block) {
    return Block.hasAddressTaken();
  }) && none_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    // Assembly may define labels, which a second copy would define again.
    return Call &&
           (Call->cannotDuplicate() ||
            (Call->isInlineAsm() &&
             StringRef(cast<InlineAsm>(Call->getCalledOperand())->getAsmString()).contains(':')));
  });
}

SlotLimits lull::slotLimits(const FunctionPlan &Plan) {
  if (Plan.Shape == Form::Specialised)
    return {7, 8, true};
  // A slot ties a register down at every await. With more slots than registers survive a call, the
  // allocator shuffles them around each; where suspending is unlikely, it needs some for itself.
  return Plan.Sureness == Certainty::Possible ? SlotLimits{3, 0, false} : SlotLimits{5, 4, false};
}

bool lull::inlinesPins(const FunctionPlan &Plan) {
  // From this size, the fast paths add under a tenth.
  constexpr unsigned SmallestWithInlinePins = 200;
  return Plan.Shape == Form::Specialised ||
         (!Plan.F->hasOptNone() && !Plan.F->hasOptSize() &&
          Plan.F->getInstructionCount() >= SmallestWithInlinePins);
}
