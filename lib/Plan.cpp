#include "Plan.h"

#include "FastPaths.h"
#include "Forms.h"
#include "Names.h"
#include "Recompute.h"
#include "Report.h"
#include "Verify.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace lull;

StringRef lull::formName(Form Shape) {
  return Shape == Form::Frameless ? "frameless"
         : Shape == Form::General ? "general"
                                  : "specialised";
}

static bool reportUnsavableValues(Function &F, Flow &Order) {
  auto Check = [&](Value &V, const Instruction &Place) {
    auto *Alloca = dyn_cast<AllocaInst>(&V);
    StringRef Why = Alloca ? "" : whyUnsavable(V.getType(), F.getDataLayout());
    if (Why.empty() || Order.awaitsCrossed(V, /*IgnoreBudget=*/true).value().empty())
      return false;
    reportError(Place, "cannot lower '" + sourceName(F) + "': " + Why + " is live across an await");
    return true;
  };
  return any_of(F.args(), [&](Argument &A) { return Check(A, F.front().front()); }) ||
         any_of(instructions(F), [&](Instruction &I) { return Check(I, I); });
}

static bool reportUnsavableLocals(Function &F, ArrayRef<Local> Locals) {
  return any_of(Locals, [&](const Local &L) {
    StringRef Why = whyUnsavable(L.Alloca->getAllocatedType(), F.getDataLayout());
    if (!Why.empty())
      reportError(*L.Alloca, "cannot lower '" + sourceName(F) + "': local '" + L.Name + "' holds " +
                                 Why + " across an await");
    return !Why.empty();
  });
}

static void numberStates(FunctionPlan &Plan, ArrayRef<Await> Awaits) {
  for (const Await &A : Awaits)
    (isLastAct(A) ? Plan.LastActs : Plan.States).push_back(A);
  auto WithoutHandler =
      std::stable_partition(Plan.States.begin(), Plan.States.end(),
                            [](const Await &A) { return isa<InvokeInst>(A.Call); });
  Plan.HandlerCount = WithoutHandler - Plan.States.begin();
}

/// Returns nothing after reporting an error.
static std::optional<FunctionPlan> planFunction(Function &F, const AwaitGraph &Graph,
                                                bool MaySpecialise, const Options &Opts) {
  CrashContext Context(F);
  FunctionPlan Plan;
  Plan.F = &F;
  Plan.Name = sourceName(F);
  Plan.Sureness = Graph.nodeOf(&F)->Sureness;
  NormalForm Normal = normalise(F, Graph);
  Plan.MustTailAwaits = Normal.MustTailAwaits;
  Plan.HasMustTailCall = Normal.HasMustTailCall;

  Flow Order(F, Normal.Awaits);
  recomputeCheapValues(Order);
  if (reportUnsavableValues(F, Order))
    return std::nullopt;
  Plan.Locals = placeLocals(F, Order);
  if (reportUnsavableLocals(F, Plan.Locals))
    return std::nullopt;

  std::optional<LocalOverlaps> Overlaps;
  if (Opts.Verify)
    Overlaps.emplace(F, Plan.Locals);
  DominatorTree Dominators(F);
  RuntimeBuilder B(*F.getParent(), Opts);
  Plan.Pins = pinLocals(F, Plan.Locals, Normal.Awaits, Order, Dominators, B);
  numberStates(Plan, Normal.Awaits);

  LoopInfo Loops(Dominators);
  for (Loop *L : outermostAwaitFreeLoops(Loops, Normal.Awaits)) {
    for (BasicBlock *Block : L->blocks())
      Plan.QuietLoops[Block] = L->getHeader();
    if (BasicBlock *Before = L->getLoopPredecessor(); Before && !Order.endsInAwait(Before))
      Plan.LoopEntries[L->getHeader()] = Before;
  }

  Plan.SavesSelector = savesSelector(F, Plan.States, Order);
  bool Specialise = MaySpecialise && B.isTunedTarget() && !Plan.SavesSelector && canClone(F);
  Plan.Shape = Plan.States.empty() ? Form::Frameless
               : Specialise        ? Form::Specialised
                                   : Form::General;
  Flow StateOrder(F, Plan.States);
  Plan.Layout = layOutFrame(F, StateOrder, Loops, Plan.Locals, Plan.States.size(), slotLimits(Plan),
                            B.bytes(abi::frame::state) + (Plan.hasStateField() ? 4 : 0));

  std::string Fault = Overlaps ? findLayoutFault(Plan, *Overlaps) : "";
  if (Plan.Layout.Size > abi::pin::largest)
    Fault = "it would be larger than 1 GiB";
  if (Fault.empty())
    return Plan;
  reportError(F.front().front(), "the frame of '" + Plan.Name + "' is not valid: " + Fault);
  return std::nullopt;
}

ModulePlan lull::planModule(Module &M, const Options &Opts) {
  ModulePlan Plan{AwaitGraph(M, Opts), {}, {}, false, false};
  Plan.Changed = !Plan.Graph.functions().empty();
  bool LostCode = false;
  for (const auto &[F, Node] : Plan.Graph.functions())
    LostCode |= removeDeadPaths(*F);
  if (LostCode)
    Plan.Graph = AwaitGraph(M, Opts);

  DenseMap<const Function *, Obstacle> Obstacles;
  DenseSet<const Function *> Unlowerable;
  for (const auto &[F, Node] : Plan.Graph.functions()) {
    if (std::optional<Obstacle> Found = findObstacle(*F, Plan.Graph)) {
      Obstacles.try_emplace(F, *Found);
      Unlowerable.insert(F);
    }
  }
  if (!Unlowerable.empty())
    Plan.Graph = AwaitGraph(M, Opts, Unlowerable);

  for (const auto &[F, Node] : Plan.Graph.functions()) {
    auto Found = Obstacles.find(F);
    if (Found == Obstacles.end() || F->isDeclarationForLinker())
      continue;
    Plan.Blocked.insert({F, Found->second});
    bool IsProven =
        Node.Sureness == Certainty::Proven || Node.Reason == AwaitReason::IndirectInMarkedFunction;
    if (Found->second.IsError || (Opts.Strict && IsProven)) {
      reportObstacle(*F, Found->second, Plan.Graph);
      Plan.Failed = true;
    }
  }
  if (Plan.Failed)
    return Plan;

  Investment Chosen = chooseSpecialised(M, Plan.Graph, Opts);
  erase_if(Chosen.Busy, [&](Function *F) { return Unlowerable.contains(F); });
  if (inlineFastPaths(M, Chosen.Busy, Opts)) {
    for_each(make_pointee_range(Chosen.Busy), removeDeadPaths);
    Plan.Graph = AwaitGraph(M, Opts, Unlowerable);
  }
  for (const auto &[F, Node] : Plan.Graph.functions()) {
    if (Unlowerable.contains(F) || F->isDeclarationForLinker())
      continue;
    if (std::optional<FunctionPlan> Planned =
            planFunction(*F, Plan.Graph, Chosen.Specialised.contains(F), Opts))
      Plan.Functions.push_back(std::move(*Planned));
    else
      Plan.Failed = true;
  }
  return Plan;
}
