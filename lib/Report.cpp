#include "Report.h"

#include "Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;
using namespace lull;

constexpr const char *PassName = "lull";

static DiagnosticLocation locate(const Function &F, const DebugLoc &Location) {
  return Location && Location.getLine() != 0 ? DiagnosticLocation(Location)
                                             : DiagnosticLocation(F.getSubprogram());
}

void lull::reportError(const Instruction &Where, const Twine &Message) {
  const Function &F = *Where.getFunction();
  F.getContext().diagnose(
      DiagnosticInfoUnsupported(F, "lull: " + Message, locate(F, Where.getDebugLoc())));
}

static StringRef describe(AwaitReason Reason) {
  switch (Reason) {
  case AwaitReason::RuntimeFunction:
  case AwaitReason::CalleeAwaits:
    return "";
  case AwaitReason::Marked:
    return ", which is marked async";
  case AwaitReason::IndirectInMarkedFunction:
    return " from a function that is marked async";
  case AwaitReason::TypeOfAsyncFunction:
    return " of the same type as an async function whose address is taken";
  case AwaitReason::AllCalls:
    return ", which may wait under calls=all";
  }
  llvm_unreachable("every reason is handled");
}

StringRef lull::describe(PinReason Reason) {
  switch (Reason) {
  case PinReason::PassedToAwait:
    return "its address is passed to a call that may suspend";
  case PinReason::Escapes:
    return "its address escapes before an await";
  case PinReason::AddressIsLive:
    return "an address within it is live across an await";
  case PinReason::TooLarge:
    return "it is too large, or too aligned, to move into the frame";
  case PinReason::Dynamic:
    return "it is allocated at run time";
  case PinReason::Sanitized:
    return "AddressSanitizer watches it";
  }
  llvm_unreachable("every reason is handled");
}

std::string lull::describeCause(const Function &F, const AwaitGraph &Graph) {
  std::string Text = sourceName(F);
  SmallVector<const AwaitGraph::Node *> Chain = Graph.causeChain(F);
  for (const AwaitGraph::Node *Step : Chain) {
    Text += Step == Chain.front() ? " " : ", which ";
    Text += (calleeOf(*Step->Cause) ? "calls " : "makes ") + calleeName(*Step->Cause);
    if (std::string Place = placeOf(Step->Cause->getDebugLoc()); !Place.empty())
      Text += " (" + Place + ")";
    Text += ::describe(Step->Reason);
  }
  return Chain.back()->Reason == AwaitReason::CalleeAwaits ? Text + ", and so on" : Text;
}

void lull::reportObstacle(const Function &F, const Obstacle &Found, const AwaitGraph &Graph) {
  reportError(
      *Found.Where,
      "cannot lower '" + sourceName(F) + "': it " + Found.What + ". " + describeCause(F, Graph) +
          (Found.IsError ? "" : ". Without strict lowering, its task keeps a native stack"));
}

static void warnIfLarge(const FunctionPlan &Plan, uint64_t FrameBytes, uint64_t Limit) {
  constexpr size_t MostNamed = 3;
  if (Limit == 0 || FrameBytes + Plan.Pins.Size <= Limit)
    return;
  SmallVector<const Local *> Largest(make_pointer_range(Plan.Locals));
  erase_if(Largest, [](const Local *L) { return L->Size == 0; });
  stable_sort(Largest,
              [](const Local *Left, const Local *Right) { return Left->Size > Right->Size; });
  std::string Text = "lull: '" + Plan.Name + "' holds " + utostr(FrameBytes + Plan.Pins.Size) +
                     " bytes while suspended, over the limit of " + utostr(Limit);
  for (const Local *L : ArrayRef(Largest).take_front(MostNamed))
    Text += (L == Largest.front() ? "; its largest locals are '" : ", '") + L->Name + "' (" +
            utostr(L->Size) + " bytes)";
  Plan.F->getContext().diagnose(
      DiagnosticInfoUnsupported(*Plan.F, Text, Plan.F->getSubprogram(), DS_Warning));
}

static void reportFunction(const FunctionPlan &Plan, const AwaitGraph &Graph, const Options &Opts) {
  using ore::NV;
  const Function &F = *Plan.F;
  uint64_t FrameBytes = Plan.Shape == Form::Frameless ? 0 : Plan.Layout.Size;
  warnIfLarge(Plan, FrameBytes, Opts.FrameLimit);
  OptimizationRemarkEmitter Remarks(&F, nullptr);
  Remarks.emit([&] {
    return OptimizationRemark(PassName, "Lowered", &F)
           << "lowered '" << NV("Function", Plan.Name)
           << "': states: " << NV("States", Plan.States.size())
           << ", frame bytes: " << NV("FrameBytes", FrameBytes)
           << ", pinned bytes: " << NV("PinnedBytes", Plan.Pins.Size)
           << ", form: " << NV("Form", formName(Plan.Shape));
  });
  Remarks.emit([&] {
    return OptimizationRemarkAnalysis(PassName, "Async", F.getSubprogram(), &F.front())
           << "'" << NV("Function", Plan.Name)
           << "' is async: " << NV("Chain", describeCause(F, Graph));
  });
  for (const Local &L : Plan.Locals) {
    if (L.Place != Placement::Pinned)
      continue;
    Remarks.emit([&] {
      OptimizationRemarkAnalysis Remark(PassName, "Pinned", locate(F, L.Witness), &F.front());
      Remark << "'" << NV("Local", L.Name) << "'";
      if (L.Variable)
        Remark << " (line " << NV("Line", L.Variable->getLine()) << ")";
      return Remark << " is pinned because " << NV("Reason", describe(L.Reason));
    });
  }
}

static void remarkKeptStack(const Instruction &Where, const Twine &Why) {
  const Function &F = *Where.getFunction();
  OptimizationRemarkEmitter(&F, nullptr).emit([&] {
    return OptimizationRemarkMissed(PassName, "KeepsStack", locate(F, Where.getDebugLoc()),
                                    Where.getParent())
           << "a task that waits here keeps its native stack: " << ore::NV("Reason", Why.str());
  });
}

/// Callbacks of the C library. Others are found only at run time, by the counter.
static void remarkLibraryCallbacks(Module &M, const AwaitGraph &Graph) {
  for (StringRef Name :
       {"qsort", "qsort_r", "bsearch", "lfind", "lsearch", "tsearch", "tfind", "tdelete", "twalk",
        "ftw", "nftw", "scandir", "pthread_once", "call_once"}) {
    Function *Library = M.getFunction(Name);
    if (!Library || !Library->isDeclaration())
      continue;
    for (User *U : Library->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        for (Value *Argument : Call->args())
          if (auto *Callback = dyn_cast<Function>(Argument); Graph.nodeOf(Callback))
            remarkKeptStack(*Call, "'" + Name + "' is not lowered, and calls '" +
                                       sourceName(*Callback) + "'");
  }
}

void lull::reportPlan(Module &M, const ModulePlan &Plan, const Options &Opts) {
  for (const FunctionPlan &Function : Plan.Functions)
    reportFunction(Function, Plan.Graph, Opts);
  for (const auto &[F, Found] : Plan.Blocked)
    remarkKeptStack(*Found.Where, "'" + sourceName(*F) + "' " + Found.What);
  remarkLibraryCallbacks(M, Plan.Graph);
}
