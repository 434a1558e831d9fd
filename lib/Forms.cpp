#include "Forms.h"

#include "DebugScopes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace lull;

namespace {

// In IR instructions.
constexpr unsigned LargestSpecialised = 800;
/// What saving, restoring and finishing inline add to a function.
constexpr unsigned FixedCost = 30;

/// The extra code that a module may have: some instructions, or a fraction of its own if that is
/// more.
struct Allowance {
  unsigned Least;
  unsigned Divisor;
};
constexpr Allowance ForBusy{16000, 4};
constexpr Allowance ForOthers{3000, 32};

void forEachAwait(BasicBlock &Block, const AwaitGraph &Graph,
                  function_ref<void(Function *Callee)> Visit) {
  for (Instruction &I : Block)
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Graph.reasonFor(*Call))
      Visit(calleeOf(*Call));
}

/// The functions that await in a loop or call themselves, and those that such awaits reach.
DenseSet<const Function *> findBusy(ArrayRef<Function *> Candidates, const AwaitGraph &Graph) {
  DenseSet<const Function *> Busy;
  SetVector<Function *> Repeated;
  auto Reach = [&](Function *Callee) {
    if (Graph.nodeOf(Callee))
      Repeated.insert(Callee);
  };
  for (Function *F : Candidates) {
    if (F->hasFnAttribute(Attribute::Hot))
      Reach(F);
    for (auto Component = scc_begin(F); !Component.isAtEnd(); ++Component) {
      bool InCycle = Component.hasCycle();
      for (BasicBlock *Block : *Component) {
        forEachAwait(*Block, Graph, [&](Function *Callee) {
          if (InCycle || Callee == F) {
            Busy.insert(F);
            Reach(Callee);
          }
        });
      }
    }
  }
  for (size_t Next = 0; Next != Repeated.size(); ++Next) {
    Busy.insert(Repeated[Next]);
    for (BasicBlock &Block : *Repeated[Next])
      forEachAwait(Block, Graph, Reach);
  }
  return Busy;
}

} // namespace

Investment lull::chooseSpecialised(Module &M, const AwaitGraph &Graph, const Options &Opts) {
  Investment Chosen;
  SmallVector<Function *> Candidates;
  DenseMap<const Function *, unsigned> Sizes;
  for (const auto &[F, Node] : Graph.functions()) {
    if (Opts.Form == Options::FormChoice::General)
      continue;
    if (F->hasOptNone()) {
      if (needsCopyForDebugger(*F))
        Chosen.Specialised.insert(F);
      continue;
    }
    unsigned Size = Sizes[F] = F->getInstructionCount();
    if (Opts.Form == Options::FormChoice::Specialised) {
      Chosen.Specialised.insert(F);
      Chosen.Busy.push_back(F);
    } else if (Node.Sureness != Certainty::Possible && Size <= LargestSpecialised &&
               !F->hasOptSize() && !F->hasFnAttribute(Attribute::Cold)) {
      Candidates.push_back(F);
    }
  }
  if (Candidates.empty())
    return Chosen;

  DenseSet<const Function *> Busy = findBusy(Candidates, Graph);
  stable_sort(Candidates,
              [&](Function *Left, Function *Right) { return Sizes[Left] < Sizes[Right]; });
  unsigned Whole = M.getInstructionCount();
  unsigned LeftForBusy = std::max(ForBusy.Least, Whole / ForBusy.Divisor);
  unsigned LeftForOthers = std::max(ForOthers.Least, Whole / ForOthers.Divisor);
  for (Function *F : Candidates) {
    // Under calls=all, a loop around an indirect call is little evidence of anything.
    bool IsBusy =
        Busy.contains(F) && (!Opts.AllCalls || Graph.nodeOf(F)->Sureness == Certainty::Proven);
    unsigned &Left = IsBusy ? LeftForBusy : LeftForOthers;
    unsigned Cost = Sizes[F] + FixedCost;
    if (Cost > Left)
      continue;
    Left -= Cost;
    Chosen.Specialised.insert(F);
    if (IsBusy)
      Chosen.Busy.push_back(F);
  }
  return Chosen;
}

bool lull::savesSelector(Function &F, ArrayRef<Await> States, Flow &Order) {
  if (none_of(States, [](const Await &A) { return A.InHandler; }))
    return false;
  // Follows whatever meets a type's number back to the landing pads.
  SetVector<Value *> Sources;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::eh_typeid_for)
      Sources.insert(Call->user_begin(), Call->user_end());
  for (size_t Next = 0; Next != Sources.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Sources[Next]);
    if (!I)
      continue;
    bool IsRoot = isa<LandingPadInst, IntrinsicInst>(I);
    if (Order.mayCrossAwait(*I) || !(IsRoot || isa<ICmpInst, PHINode, ExtractValueInst>(I)))
      return true;
    if (!IsRoot)
      Sources.insert(I->value_op_begin(), I->value_op_end());
  }
  return false;
}

bool lull::canClone(const Function &F) {
  return none_of(F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); }) &&
         none_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           // Assembly may define labels, which a second copy would define again.
           return Call && (Call->cannotDuplicate() || isa<CallBrInst>(Call) ||
                           (Call->isInlineAsm() &&
                            StringRef(cast<InlineAsm>(Call->getCalledOperand())->getAsmString())
                                .contains(':')));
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
  return !Plan.F->hasOptNone() &&
         (Plan.Shape == Form::Specialised ||
          (!Plan.F->hasOptSize() && Plan.F->getInstructionCount() >= SmallestWithInlinePins));
}
