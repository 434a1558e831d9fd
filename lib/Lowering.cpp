// The late step, from plan to finished module.
#include "lull/Lowering.h"

#include "DebugScopes.h"
#include "DebugValues.h"
#include "Descriptor.h"
#include "Entries.h"
#include "Marks.h"
#include "Report.h"
#include "Specialise.h"

using namespace llvm;
using namespace lull;

/// A definition that is only there to be inlined must not be, now that its callers are lowered.
static void dropBorrowedDefinitions(const AwaitGraph &Graph) {
  for (const auto &[F, Node] : Graph.functions()) {
    if (!F->hasAvailableExternallyLinkage())
      continue;
    F->deleteBody();
    F->addFnAttr(marks::Async);
  }
}

static void lowerFunction(FunctionPlan &Plan, const Bodies &All, Thunks &Shared,
                          RuntimeBuilder &B) {
  CrashContext Context(*Plan.F);
  const Body &Own = All.of(*Plan.F);
  Rewritten Parts = rewrite(Plan, All, B);
  if (Plan.Shape == Form::Specialised) {
    setDescriptorFunctions(*Own.Descriptor, specialise(Plan, Own, Parts, B), nullptr);
  } else if (Plan.Shape == Form::General) {
    finishLocations(*Own.Code, Parts.Start);
    hidePrologue(*Own.Code);
    setDescriptorFunctions(*Own.Descriptor, Shared.resumer(Own), Own.Code);
  }
}

/// Keeps the original only if something other than a direct await can reach it.
static void finishSymbol(const FunctionPlan &Plan, const Body &Own, Thunks &Shared,
                         RuntimeBuilder &B) {
  Function &F = *Plan.F;
  B.shareContextCalls(*Own.Code);
  F.removeDeadConstantUsers();
  if (F.hasLocalLinkage() && F.use_empty()) {
    Own.Code->takeName(&F);
    F.eraseFromParent();
    if (Own.Descriptor->use_empty())
      Own.Descriptor->eraseFromParent();
    return;
  }
  setDescriptorFunctions(*Own.Descriptor, nullptr, Own.Code);
  buildEntry(F, Own, Plan.HasMustTailCall, Shared, B);
  if (!Own.StaysInEntry)
    passNameToBody(F, *Own.Code);
}

bool lull::lowerAwaits(Module &M, const Options &Opts) {
  ModulePlan Plan = planModule(M, Opts);
  if (Plan.Failed || Plan.Graph.functions().empty())
    return Plan.Changed;
  reportPlan(M, Plan, Opts);

  RuntimeBuilder B(M, Opts);
  for (const auto &[F, Found] : Plan.Blocked)
    nameBlocker(*F, Plan.Graph, B);
  dropBorrowedDefinitions(Plan.Graph);
  Bodies All(Plan.Functions, B);
  Thunks Shared(B);
  for (FunctionPlan &Function : Plan.Functions)
    lowerFunction(Function, All, Shared, B);
  for (const FunctionPlan &Function : Plan.Functions)
    finishSymbol(Function, All.of(*Function.F), Shared, B);
  return true;
}
