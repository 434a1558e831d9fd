#include "Normalise.h"

#include "DebugValues.h"
#include "Flow.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace lull;

bool lull::removeDeadPaths(Function &F) {
  bool Changed = false;
  for (BasicBlock &Block : F) {
    auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
    if (Invoke && primitiveOf(*Invoke) != Primitive::None) {
      changeToCall(Invoke);
      Changed = true;
    }
  }
  return EliminateUnreachableBlocks(F) || Changed;
}

/// A `byval` argument lies in the caller's native frame. As a local it can be pinned.
static void copyByValArguments(Function &F) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  B.SetCurrentDebugLocation({});
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr())
      continue;
    Type *Contents = Parameter.getParamByValType();
    AllocaInst *Copy = B.CreateAlloca(Contents);
    Copy->setAlignment(std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Copy->takeName(&Parameter);
    Parameter.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(),
                   F.getDataLayout().getTypeAllocSize(Contents));
  }
}

/// Frontends that do not optimise keep every variable in memory.
static void promoteLocals(Function &F) {
  SmallVector<AllocaInst *> Promotable;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && isAllocaPromotable(Local))
      Promotable.push_back(Local);
  if (Promotable.empty())
    return;
  DominatorTree Dominators(F);
  PromoteMemToReg(Promotable, Dominators);
}

/// An assumption would keep its operands alive across awaits, for the optimiser that has finished.
static void dropAssumptions(Function &F) {
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<AssumeInst>(I))
      continue;
    append_range(Unused, I.operand_values());
    I.eraseFromParent();
  }
  erase_if(Unused, [](Value *V) { return !isa<Instruction>(V); });
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

static Instruction *skipBookkeeping(Instruction *I) {
  while (isa<PHINode, LifetimeIntrinsic>(I))
    I = I->getNextNode();
  return I;
}

/// Gives an await its own return, where it only branches to a shared one that passes its result on.
static void duplicateReturn(CallInst &Call) {
  auto *Branch = dyn_cast<BranchInst>(skipBookkeeping(Call.getNextNode()));
  if (!Branch || Branch->isConditional())
    return;
  BasicBlock *Exit = Branch->getSuccessor(0);
  auto *Return = dyn_cast<ReturnInst>(skipBookkeeping(&Exit->front()));
  if (!Return)
    return;
  Value *Returned = Return->getReturnValue();
  if (Returned && Returned->DoPHITranslation(Exit, Call.getParent()) != &Call)
    return;
  IRBuilder<> B(Branch);
  B.SetCurrentDebugLocation(Return->getDebugLoc());
  Returned ? B.CreateRet(&Call) : B.CreateRetVoid();
  Exit->removePredecessor(Call.getParent(), /*KeepOneInputPHIs=*/true);
  Branch->eraseFromParent();
}

static BasicBlock *isolateNormalEdge(InvokeInst &Invoke) {
  BasicBlock *From = Invoke.getParent();
  BasicBlock *To = Invoke.getNormalDest();
  BasicBlock *Between = BasicBlock::Create(Invoke.getContext(), "", From->getParent(), To);
  BranchInst::Create(To, Between)->setDebugLoc(Invoke.getDebugLoc());
  To->replacePhiUsesWith(From, Between);
  Invoke.setNormalDest(Between);
  return Between;
}

/// Before LLVM 22, the fast register allocator loses an `asm goto`'s output in a target that
/// reloads another value, as lowered code may.
static void isolateTargets(CallBrInst &Goto) {
  for (BasicBlock *Target : Goto.getIndirectDests())
    Target->splitBasicBlock(Target->getFirstInsertionPt());
}

static Await isolate(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  BasicBlock *After = nullptr;
  if (Invoke) {
    After = isolateNormalEdge(*Invoke);
  } else {
    BasicBlock::iterator Rest = std::next(Call.getIterator());
    // Debug records that follow the call go with what follows it.
    Rest.setHeadBit(true);
    After = Call.getParent()->splitBasicBlock(Rest);
  }
  After->setName("after.await");
  PHINode *Result = nullptr;
  if (!Call.use_empty()) {
    Result = PHINode::Create(Call.getType(), 2, "", After->begin());
    Result->takeName(&Call);
    Call.replaceAllUsesWith(Result);
    Result->addIncoming(&Call, Call.getParent());
  }
  return {&Call, After, Result};
}

/// Counts, for each block, how many exceptions may be alive: a landing pad adds one, and the end of
/// a C++ handler takes one away.
static void findAwaitsInHandlers(Function &F, std::vector<Await> &Awaits) {
  // A count that reaches this stays there, so that cycles end.
  constexpr unsigned Many = 8;
  DenseMap<const BasicBlock *, unsigned> AtStart;
  DenseMap<const BasicBlock *, unsigned> AtEnd;
  SmallVector<const BasicBlock *> Pending;
  auto Reach = [&](const BasicBlock *Block, unsigned Count) {
    Count = std::min(Count + unsigned(Block->isLandingPad()), Many);
    if (Count > AtStart.lookup(Block)) {
      AtStart[Block] = Count;
      Pending.push_back(Block);
    }
  };
  for (const BasicBlock &Block : F)
    Reach(&Block, 0);
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    unsigned Count = AtStart[Block];
    for (const Instruction &I : *Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && Callee->getName() == "__cxa_end_catch" && Count > 0 && Count < Many)
        --Count;
    }
    AtEnd[Block] = Count;
    for (const BasicBlock *Next : successors(Block))
      Reach(Next, Count);
  }
  for (Await &A : Awaits)
    A.InHandler = AtEnd.lookup(A.Call->getParent()) > 0;
}

/// Whatever is stored for, or loaded after, an await can then be handled outside such loops.
static void sealAwaitFreeLoops(Function &F, ArrayRef<Await> Awaits) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : outermostAwaitFreeLoops(Loops, Awaits)) {
    if (!L->getLoopPredecessor())
      InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, /*PreserveLCSSA=*/false);
    formLCSSARecursively(*L, Dominators, &Loops, nullptr);
  }
}

NormalForm lull::normalise(Function &F, const AwaitGraph &Graph) {
  copyByValArguments(F);
  anchorDeclarations(F);
  if (!F.hasOptNone()) {
    dropAssumptions(F);
    promoteLocals(F);
    hoistArgumentRecords(F.front(), F.front());
  }

  NormalForm Form;
  SmallVector<CallBase *> Calls;
  SmallVector<CallBrInst *, 0> Gotos;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    bool Awaits = Graph.reasonFor(*Call).has_value();
    Form.HasMustTailCall |= Call->isMustTailCall();
    if (Awaits && Call->isMustTailCall())
      Form.MustTailAwaits.push_back(cast<CallInst>(Call));
    else if (Awaits)
      Calls.push_back(Call);
    else if (auto *Invoke = dyn_cast<InvokeInst>(Call); Invoke && !Invoke->use_empty())
      isolateNormalEdge(*Invoke);
    else if (isa<CallBrInst>(Call) && !Call->use_empty())
      Gotos.push_back(cast<CallBrInst>(Call));
  }
  for (CallBrInst *Goto : Gotos)
    isolateTargets(*Goto);
  for (CallBase *Call : Calls)
    if (auto *Plain = dyn_cast<CallInst>(Call); Plain && !F.hasOptNone())
      duplicateReturn(*Plain);
  EliminateUnreachableBlocks(F);

  // Splitting moves the rest of the block, so going backwards moves each instruction once.
  for (CallBase *Call : reverse(Calls))
    Form.Awaits.push_back(isolate(*Call));
  std::reverse(Form.Awaits.begin(), Form.Awaits.end());
  if (F.hasPersonalityFn())
    findAwaitsInHandlers(F, Form.Awaits);
  if (!F.hasOptNone())
    sealAwaitFreeLoops(F, Form.Awaits);
  return Form;
}

bool lull::isLastAct(const Await &A) {
  const Function &F = *A.Call->getFunction();
  // Those who ask for no optimisation, or no tail calls, want whole backtraces.
  if (A.InHandler || isa<InvokeInst>(A.Call) || F.hasOptNone() ||
      F.getFnAttribute("disable-tail-calls").getValueAsBool())
    return false;
  const Instruction *Next = skipBookkeeping(&A.After->front());
  const auto *Return = dyn_cast<ReturnInst>(Next);
  return isa<UnreachableInst>(Next) ||
         (Return && (!Return->getReturnValue() || Return->getReturnValue() == A.Result));
}
