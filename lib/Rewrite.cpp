#include "Rewrite.h"

#include "AwaitPoints.h"
#include "DebugValues.h"
#include "Forms.h"
#include "Marks.h"
#include "Names.h"
#include "Recompute.h"
#include "SavedValues.h"
#include "Surgery.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace lull;

namespace {

class Rewriter {
public:
  Rewriter(FunctionPlan &Plan, const Bodies &All, RuntimeBuilder &B)
      : Plan(Plan), Layout(Plan.Layout), All(All), Own(All.of(*Plan.F)), Code(*Own.Code), B(B),
        Inline(Plan.Shape == Form::Specialised) {}

  Rewritten run() {
    bool InlinePins = inlinesPins(Plan);
    moveCode(*Plan.F, Code);
    Plan.F->addFnAttr(marks::Lowered);
    Out.Start = &Code.getEntryBlock();
    if (Own.SourceType->isVarArg())
      startListsFromParameter();
    rewriteReturns();
    for (CallInst *Call : Plan.MustTailAwaits)
      makeAware(*Call, B);
    for (const Await &A : Plan.LastActs)
      rewriteLastAct(A);
    if (!Plan.States.empty())
      buildStateMachine();

    for (Instruction *Use : Plan.Pins.KeepAlive)
      Use->eraseFromParent();
    if (InlinePins)
      inlinePinCalls(Plan.Pins, B);
    return std::move(Out);
  }

private:
  void startListsFromParameter() {
    for (Instruction &I : make_early_inc_range(instructions(Code))) {
      if (auto *Start = dyn_cast<VAStartInst>(&I)) {
        B.SetInsertPoint(Start);
        B.CreateIntrinsic(Intrinsic::vacopy, Start->getArgList()->getType(),
                          {Start->getArgList(), Code.getArg(Own.SourceType->getNumParams())});
        Start->eraseFromParent();
      }
    }
  }

  /// `resume` would head for the handler that the first search found, whose frame may be gone.
  void restartSearchesAfterAwaits() {
    SmallVector<BasicBlock *> Pending;
    for (const Await &A : Plan.States)
      if (A.InHandler)
        append_range(Pending, successors(A.Call->getParent()));
    for (SmallPtrSet<BasicBlock *, 16> Seen; !Pending.empty();) {
      BasicBlock *Block = Pending.pop_back_val();
      if (!Seen.insert(Block).second)
        continue;
      append_range(Pending, successors(Block));
      if (auto *Resume = dyn_cast<ResumeInst>(Block->getTerminator())) {
        // On a first entry nothing has suspended, and every frame is where it was.
        BasicBlock *Continue = Block->splitBasicBlock(Resume, "unwind");
        BasicBlock *Restart = B.newBlock("search.again");
        ReplaceInstWithInst(Block->getTerminator(),
                            BranchInst::Create(Restart, Continue, Out.IsResuming));
        B.SetInsertPoint(Restart);
        B.SetCurrentDebugLocation(Resume->getDebugLoc());
        Value *Pad = Resume->getValue();
        B.call("rethrow", B.getVoidTy(),
               Pad->getType()->isAggregateType() ? B.CreateExtractValue(Pad, 0) : Pad);
        B.CreateUnreachable();
      }
    }
  }

  /// A null result is a meaningless one.
  ReturnInst *emitReturn(Value *Result, Value *Flag) {
    Type *Returned = Code.getReturnType();
    if (!Own.ReturnsFlag)
      return Returned->isVoidTy() ? B.CreateRetVoid()
                                  : B.CreateRet(Result ? Result : PoisonValue::get(Returned));
    Value *Pair = PoisonValue::get(Returned);
    if (Result)
      Pair = B.CreateInsertValue(Pair, Result, 0);
    return B.CreateRet(B.CreateInsertValue(Pair, Flag, 1));
  }

  ReturnInst *emitSuspendingReturn() { return emitReturn(nullptr, B.getInt32(~0U)); }

  void rewriteReturns() {
    for (BasicBlock &Block : Code) {
      auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
      if (!Return || Block.getTerminatingMustTailCall())
        continue;
      B.SetInsertPoint(Return);
      Out.Finishing.emplace_back(emitReturn(Return->getReturnValue(), B.getInt32(0)));
      Return->eraseFromParent();
    }
  }

  BasicBlock *framelessSuspension() {
    if (!FramelessSuspension) {
      IRBuilderBase::InsertPointGuard Guard(B);
      B.SetInsertPoint(FramelessSuspension = B.newBlock("suspend.frameless"));
      B.SetCurrentDebugLocation(nowhere());
      emitSuspendingReturn();
    }
    return FramelessSuspension;
  }

  void storeLink(Value *Link) { B.store(Link, B.thread(), abi::thread::link); }

  /// A resumed frame has its parent already, so the suspension ends with it.
  Value *takeLink() {
    Value *Link = B.load(B.thread(), abi::thread::link);
    Out.ResumeOnly.push_back(B.CreateStore(B.null(), B.at(B.thread(), abi::thread::link)));
    return Link;
  }

  void branchOn(const Expanded &E, const Await &A, BasicBlock *Suspend) {
    if (!E.Suspending) {
      B.CreateBr(Suspend);
      return;
    }
    if (A.Result)
      A.Result->addIncoming(E.Result, B.GetInsertBlock());
    // A pending future is a likely reason to suspend; a call is not.
    if (E.Call)
      B.branchRarely(E.Suspending, Suspend, A.After);
    else
      B.CreateCondBr(E.Suspending, Suspend, A.After);
  }

  void rewriteLastAct(const Await &A) {
    Expanded E = expandAwait(A, All, !Code.hasOptSize() && Plan.Shape != Form::General, B);
    if (E.Link)
      storeLink(E.Link);
    if (!E.Call) {
      branchOn(E, A, framelessSuspension());
    } else if (isa<UnreachableInst>(A.After->getTerminator())) {
      // It can only have returned to suspend.
      B.CreateBr(framelessSuspension());
    } else if (E.Flag && E.Call->getType() == Code.getReturnType()) {
      B.CreateRet(E.Call);
    } else {
      emitReturn(E.Result,
                 E.Flag || !Own.ReturnsFlag ? E.Flag : B.CreateSExt(E.Suspending, B.getInt32Ty()));
    }
    for (const WeakTrackingVH &Unused : {WeakTrackingVH(E.Suspending), WeakTrackingVH(E.Result)})
      if (Unused && Unused != E.Call)
        deleteIfUnused(Unused);
    if (pred_empty(A.After))
      DeleteDeadBlock(A.After);
  }

  static void deleteIfUnused(Value *V) { RecursivelyDeleteTriviallyDeadInstructions(V); }

  /// For code that belongs to no line.
  DebugLoc nowhere() const {
    DISubprogram *Subprogram = Code.getSubprogram();
    return Subprogram ? DILocation::get(Code.getContext(), 0, 0, Subprogram) : nullptr;
  }

  void buildStateMachine() {
    restateSavedVariables(Plan, Code);
    buildEntry();
    restartSearchesAfterAwaits();
    buildRestore();
    buildSave();
    std::vector<SmallVector<const SavedValue *, 4>> HeldAt(Plan.States.size());
    for (const SavedValue &Saved : Layout.Values)
      for (unsigned State : Saved.Awaits)
        HeldAt[State].push_back(&Saved);
    for (auto [State, A] : enumerate(Plan.States))
      rewriteState(State, A, HeldAt[State]);
    Dispatch->setDefaultDest(unreachableBlock());
    reconnectSavedValues(Plan, {Out.Start, Home, Restored, Restore, Resumes, Raises}, B);
    moveLocalsHome();
    dispatchByComparison();
  }

  /// With few states, comparisons are cheaper and better predicted than a second indirect jump.
  void dispatchByComparison() {
    constexpr unsigned MostCompared = 8;
    if (!Inline || Dispatch->getNumCases() > MostCompared)
      return;
    SmallVector<std::pair<ConstantInt *, BasicBlock *>> Cases;
    for (auto Case : Dispatch->cases())
      Cases.emplace_back(Case.getCaseValue(), Case.getCaseSuccessor());
    std::stable_partition(Cases.begin(), Cases.end(),
                          [&](const auto &Case) { return !Unlikely.contains(Case.second); });
    Value *State = Dispatch->getCondition();
    Dispatch->eraseFromParent();
    B.SetInsertPoint(Restore);
    B.SetCurrentDebugLocation(nowhere());
    for (auto [Number, Target] : drop_end(Cases)) {
      BasicBlock *Other = B.newBlock("other.state");
      B.CreateCondBr(B.CreateICmpEQ(State, Number), Target, Other);
      B.SetInsertPoint(Other);
    }
    B.CreateBr(Cases.back().second);
  }

  void buildEntry() {
    B.SetInsertPoint(prependEntryBlock(Code, "dispatch"));
    B.SetCurrentDebugLocation({});
    if (Layout.HasHomes) {
      Area = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Layout.Size), nullptr, "area");
      Area->setAlignment(Align(abi::grain));
    }
    Out.Frame = Own.Frame == FramePassing::LastParameter
                    ? static_cast<Value *>(Code.getArg(Code.arg_size() - 1))
                    : B.load(B.thread(), abi::thread::resuming);
    Out.Frame->setName("frame");
    Out.IsResuming = B.CreateIsNotNull(Out.Frame, "resuming");
    Home = Area ? B.CreateSelect(Out.IsResuming, Out.Frame, Area, "home") : Out.Frame;
    Restore = B.newBlock("restore");
    // Where suspending is expected, the code after a yield must not count as cold.
    uint32_t EntriesPerResume = Plan.Sureness == Certainty::Proven ? 16 : 2000;
    B.CreateCondBr(Out.IsResuming, Restore, Out.Start,
                   MDBuilder(Code.getContext()).createBranchWeights(1, EntriesPerResume));
  }

  void buildRestore() {
    B.SetInsertPoint(Restore);
    B.SetCurrentDebugLocation(nowhere());
    if (Own.Frame == FramePassing::ThreadWord)
      B.store(B.null(), B.thread(), abi::thread::resuming);
    for (const Slot &S : Layout.Slots)
      Restored.push_back(B.CreateAlignedLoad(S.Type, B.at(Home, S.Offset), alignmentOf(S), "slot"));
    if (any_of(Plan.States, [](const Await &A) { return A.Result; }))
      Out.HandedResult =
          B.CreateLoad(B.getInt64Ty(), B.at(B.thread(), abi::thread::result), "handed");
    Value *State = Plan.hasStateField()
                       ? static_cast<Value *>(
                             B.CreateLoad(B.getInt32Ty(), B.at(Home, abi::frame::state), "state"))
                       : B.getInt32(0);
    Dispatch = B.CreateSwitch(State, Restore, Plan.States.size() + Plan.HandlerCount);
  }

  Align alignmentOf(const Slot &S) const { return savedAlignment(S.Type, Code.getDataLayout()); }

  bool savesInline() const { return Inline && Layout.Size <= abi::largest_small_block; }

  void buildSave() {
    B.SetInsertPoint(Out.Save = Save = B.newBlock("save"));
    size_t Count = Plan.States.size();
    for (const Slot &S : Layout.Slots)
      SlotInputs.push_back(B.CreatePHI(S.Type, Count, "slot"));
    if (Plan.hasStateField())
      StateInput = B.CreatePHI(B.getInt32Ty(), Count, "state");
    if (savesInline())
      LinkInput = B.CreatePHI(B.getPtrTy(), Count, "link");
    if (any_of(Plan.States, [](const Await &A) { return A.InHandler; }))
      InHandlerInput = B.CreatePHI(B.getInt1Ty(), Count, "in.handler");

    Value *Frame = savesInline() ? emitInlineSave() : emitSaveCall();
    for (auto [S, Input] : zip(Layout.Slots, SlotInputs))
      B.CreateAlignedStore(Input, B.at(Frame, S.Offset), alignmentOf(S));
    if (InHandlerInput) {
      BasicBlock *Stash = B.newBlock("stash");
      BasicBlock *Done = B.newBlock("saved");
      B.CreateCondBr(InHandlerInput, Stash, Done);
      B.SetInsertPoint(Stash);
      B.call("stash_exceptions", B.getVoidTy(), {});
      B.CreateBr(Done);
      B.SetInsertPoint(Done);
    }
    Out.Saving = emitSuspendingReturn();
    Out.SavingEndsChain = savesInline();
  }

  Value *emitSaveCall() {
    SmallVector<Value *> Arguments{Own.Descriptor, Home,
                                   StateInput ? static_cast<Value *>(StateInput) : B.getInt32(0)};
    if (Area)
      Arguments.push_back(Area);
    return B.call(Area ? "save_area" : "save", B.getPtrTy(), Arguments);
  }

  Value *emitInlineSave() {
    BasicBlock *Make = B.newBlock("make.frame");
    BasicBlock *Link = B.newBlock("link.frame");
    B.CreateCondBr(Out.IsResuming, Link, Make);
    B.SetInsertPoint(Make);
    Value *Fresh = B.takeBlock(Layout.Size);
    if (Area)
      B.CreateMemCpy(Fresh, Align(abi::grain), Area, Align(abi::grain), Layout.Size);
    B.store(Own.Descriptor, Fresh, abi::frame::function);
    storeLink(B.at(Fresh, abi::frame::parent));
    BasicBlock *Made = B.CreateBr(Link)->getParent();

    B.SetInsertPoint(Link);
    PHINode *Frame = B.CreatePHI(B.getPtrTy(), 2, "frame");
    Frame->addIncoming(Out.Frame, Save);
    Frame->addIncoming(Fresh, Made);
    B.CreateStore(Frame, LinkInput);
    if (StateInput)
      B.store(StateInput, Frame, abi::frame::state);
    return Frame;
  }

  void rewriteState(unsigned State, const Await &A, ArrayRef<const SavedValue *> Held) {
    if (auto *Invoke = dyn_cast<InvokeInst>(A.Call))
      addRaise(State, *Invoke);
    Expanded E = expandAwait(A, All, Inline, B);
    if (auto *Call = dyn_cast_or_null<CallInst>(E.Call))
      Call->setTailCall(false);

    Value *Number = B.getInt32(savesInline() ? State : State + 1);
    if (E.Flag && StateInput && !savesInline()) {
      // One instruction both tests the flag and sets the state, so the branch can go straight to
      // `save`.
      Value *Test = E.Suspending;
      Number = B.CreateAnd(E.Flag, Number);
      E.Suspending = B.CreateIsNotNull(Number, "suspending");
      deleteIfUnused(Test);
    }
    BasicBlock *Suspend = B.newBlock("suspend");
    branchOn(E, A, Suspend);

    B.SetInsertPoint(Suspend);
    SmallVector<Value *> Inputs;
    for (const Slot &S : Layout.Slots)
      Inputs.push_back(PoisonValue::get(S.Type));
    for (const SavedValue *Saved : Held)
      Inputs[Saved->Slot] = B.resize(Saved->Value, Layout.Slots[Saved->Slot].Type);
    for (auto [Phi, Input] : zip(SlotInputs, Inputs))
      Phi->addIncoming(Input, Suspend);
    if (StateInput)
      StateInput->addIncoming(Number, Suspend);
    if (InHandlerInput)
      InHandlerInput->addIncoming(B.getInt1(A.InHandler), Suspend);
    if (LinkInput)
      LinkInput->addIncoming(E.Link ? E.Link : takeLink(), Suspend);
    else if (E.Link)
      storeLink(E.Link);
    B.CreateBr(Save);

    B.SetInsertPoint(Resumes.emplace_back(B.newBlock("resume")));
    if (A.Result)
      A.Result->addIncoming(B.fromWord(Out.HandedResult, A.Result->getType()), Resumes.back());
    B.CreateBr(A.After);
    Dispatch->addCase(B.getInt32(State), Resumes.back());
    if (E.Call && E.Call->hasFnAttr(Attribute::Cold))
      Unlikely.insert(Resumes.back());
  }

  /// Awaits share a raise if their landing pad cannot tell them apart.
  void addRaise(unsigned State, InvokeInst &Invoke) {
    BasicBlock *Pad = Invoke.getUnwindDest();
    BasicBlock *&Raise = RaiseOf[Pad];
    if (!Raise || !Pad->phis().empty()) {
      B.SetInsertPoint(Raise = B.newBlock("raise"));
      B.SetCurrentDebugLocation(Invoke.getDebugLoc());
      B.CreateInvoke(B.function("raise", B.getVoidTy(), {}), unreachableBlock(), Pad);
      for (PHINode &Phi : Pad->phis())
        Phi.addIncoming(Phi.getIncomingValueForBlock(Invoke.getParent()), Raise);
    }
    Raises.push_back(Raise);
    Unlikely.insert(Raise);
    Dispatch->addCase(B.getInt32(Plan.States.size() + State), Raise);
  }

  BasicBlock *unreachableBlock() {
    if (!Unreachable)
      new UnreachableInst(Code.getContext(), Unreachable = B.newBlock("impossible"));
    return Unreachable;
  }

  void moveLocalsHome() {
    B.SetInsertPoint(Code.getEntryBlock().getTerminator());
    B.SetCurrentDebugLocation({});
    AllocaInst *Holder = nullptr;
    if (Area && Code.hasOptNone() && Code.getSubprogram())
      B.CreateStore(Home, Holder = B.CreateAlloca(B.getPtrTy(), nullptr, "home.address"));
    for (Local &L : Plan.Locals) {
      if (L.Place != Placement::Movable)
        continue;
      redirectVariables(*L.Alloca, Home, L.Offset, Holder, cast<Instruction>(Home));
      removeLifetimeMarkers(*L.Alloca);
      replaceInEachBlock(*L.Alloca, [&](Instruction *Before) {
        B.SetInsertPoint(Before);
        return B.at(Home, L.Offset);
      });
      std::exchange(L.Alloca, nullptr)->eraseFromParent();
    }
  }

  FunctionPlan &Plan;
  const FrameLayout &Layout;
  const Bodies &All;
  const Body &Own;
  Function &Code;
  RuntimeBuilder &B;
  bool Inline;
  Rewritten Out;

  AllocaInst *Area = nullptr;
  Value *Home = nullptr;
  BasicBlock *FramelessSuspension = nullptr;
  BasicBlock *Unreachable = nullptr;

  BasicBlock *Restore = nullptr;
  SmallVector<Value *> Restored;
  SwitchInst *Dispatch = nullptr;
  std::vector<BasicBlock *> Resumes;
  std::vector<BasicBlock *> Raises;
  DenseMap<BasicBlock *, BasicBlock *> RaiseOf;
  SmallPtrSet<BasicBlock *, 4> Unlikely;

  BasicBlock *Save = nullptr;
  SmallVector<PHINode *> SlotInputs;
  PHINode *StateInput = nullptr;
  PHINode *LinkInput = nullptr;
  PHINode *InHandlerInput = nullptr;
};

} // namespace

Rewritten lull::rewrite(FunctionPlan &Plan, const Bodies &All, RuntimeBuilder &B) {
  return Rewriter(Plan, All, B).run();
}

void lull::nameBlocker(Function &F, const AwaitGraph &Graph, RuntimeBuilder &B) {
  Value *Name = nullptr;
  for (Instruction &I : instructions(F)) {
    // Other callees might not be lowered, and would leave the name behind.
    auto *Call = dyn_cast<CallBase>(&I);
    std::optional<AwaitReason> Reason = Call ? Graph.reasonFor(*Call) : std::nullopt;
    if (!Reason || *Reason > AwaitReason::CalleeAwaits)
      continue;
    B.SetInsertPoint(Call);
    if (!Name)
      Name = B.CreateGlobalString(sourceName(F));
    B.store(Name, B.thread(), abi::thread::blocker);
  }
  F.addFnAttr(marks::Lowered);
  F.removeFnAttr(marks::Async);
}
