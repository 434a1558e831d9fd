#include "Specialise.h"

#include "DebugScopes.h"
#include "DebugValues.h"
#include "Surgery.h"
#include "Thunks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace lull;

/// Each copy has its own indirect jump, which the processor predicts far better than a shared one.
static void emitInlineFinish(RuntimeBuilder &B, Value *Frame, uint64_t FrameSize, Value *Word) {
  Value *Parent = B.load(Frame, abi::frame::parent);
  Value *Task = B.task();
  B.giveBlock(Frame, FrameSize);
  B.store(Parent, Task, abi::task::frame);
  Value *Resume = B.load(B.load(Parent, abi::frame::function), abi::function::resume);
  B.handOver(Resume, Parent, Word);
}

/// Gives each await its own copy of the saving block, which by now is a few stores.
static void saveAtEachAwait(BasicBlock &Save) {
  for (BasicBlock *Suspend : SmallVector<BasicBlock *>(predecessors(&Save))) {
    BasicBlock *Own = BasicBlock::Create(Save.getContext(), "save", Save.getParent(), &Save);
    ValueToValueMapTy Copies;
    for (Instruction &I : Save) {
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Copies[Phi] = Phi->removeIncomingValue(Suspend, /*DeletePHIIfEmpty=*/false);
        continue;
      }
      Instruction *Copy = I.clone();
      Copy->insertInto(Own, Own->end());
      RemapInstruction(Copy, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      Copies[&I] = Copy;
      if (auto *Store = dyn_cast<StoreInst>(Copy);
          Store && isa<PoisonValue>(Store->getValueOperand()))
        Store->eraseFromParent();
    }
    Suspend->getTerminator()->replaceSuccessorWith(&Save, Own);
  }
}

/// Only saving writes a slot, and a return follows; so what was loaded from one is still there,
/// also for a debugger.
static void skipUnchangedSlots(Function &Resume, const FrameLayout &Layout) {
  auto SlotAt = [&](const Value *Address) -> std::optional<int64_t> {
    int64_t Offset = 0;
    if (GetPointerBaseWithConstantOffset(Address, Offset, Resume.getDataLayout()) !=
            Resume.getArg(0) ||
        none_of(Layout.Slots, [&](const Slot &S) { return S.Offset == uint64_t(Offset); }))
      return std::nullopt;
    return Offset;
  };
  for (Instruction &I : make_early_inc_range(instructions(Resume))) {
    if (auto Offset = isa<LoadInst>(I) ? SlotAt(I.getOperand(0)) : std::nullopt)
      for (DbgVariableRecord *Record : debugRecordsOf(I))
        readFromMemory(*Record, Resume.getArg(0), *Offset);
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Load = Store ? dyn_cast<LoadInst>(Store->getValueOperand()) : nullptr;
    if (Load && SlotAt(Store->getPointerOperand()) &&
        SlotAt(Store->getPointerOperand()) == SlotAt(Load->getPointerOperand()))
      Store->eraseFromParent();
  }
}

static void fold(Value *Placeholder, Value *Known) {
  if (Placeholder)
    Placeholder->replaceAllUsesWith(Known);
}

static Function *makeResumeCopy(const FunctionPlan &Plan, const Body &Own, const Rewritten &Parts,
                                RuntimeBuilder &B) {
  Function &Code = *Own.Code;
  Function *Resume =
      Function::Create(B.resumeType(), GlobalValue::InternalLinkage, Code.getAddressSpace(),
                       Code.getName().drop_back(strlen("lull")) + "resume");
  B.module().getFunctionList().insertAfter(Code.getIterator(), Resume);
  ValueToValueMapTy Copies;
  for (Argument &Parameter : Code.args())
    Copies[&Parameter] = PoisonValue::get(Parameter.getType());
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Resume, &Code, Copies, CloneFunctionChangeType::LocalChangesOnly, Returns);
  Resume->setCallingConv(CallingConv::C);
  Resume->setAttributes(
      AttributeList::get(B.getContext(), Code.getAttributes().getFnAttrs(), {}, {}));
  Resume->removeFnAttr("disable-tail-calls");
  Resume->setMetadata(LLVMContext::MD_prof, nullptr);

  Argument *Frame = Resume->getArg(0);
  Frame->setName("frame");
  Resume->getArg(1)->setName("result");
  fold(Copies.lookup(Parts.IsResuming), B.getTrue());
  fold(Copies.lookup(Parts.Frame), Frame);
  fold(Copies.lookup(Parts.HandedResult), Resume->getArg(1));

  SmallPtrSet<Value *, 4> Finishing;
  for (Value *Return : Parts.Finishing)
    Finishing.insert(Copies.lookup(Return));
  Value *Saving = Copies.lookup(Parts.Saving);
  for (ReturnInst *Return : Returns) {
    BasicBlock *Block = Return->getParent();
    if (CallInst *Forced = Block->getTerminatingMustTailCall())
      Forced->setTailCall(false);
    Value *Returned = Return->getReturnValue();
    bool Finishes = Finishing.erase(Return);
    bool Saves = Return == Saving;
    B.SetCurrentDebugLocation(Return->getDebugLoc());
    Return->eraseFromParent();
    B.SetInsertPoint(Block);
    if (Saves) {
      Saving = nullptr;
      if (!Parts.SavingEndsChain)
        B.store(B.null(), B.thread(), abi::thread::link);
      B.CreateRetVoid();
    } else if (Finishes && Plan.Layout.Size <= abi::largest_small_block) {
      emitInlineFinish(B, Frame, Plan.Layout.Size, B.toWord(resultOf(B, Own, Returned)));
    } else {
      emitEndOfResume(B, Own, Frame, Returned);
    }
  }
  WeakVH Save(Copies.lookup(Parts.Save));
  tidy(*Resume);
  // With one await, it has merged into that await's block.
  if (Save && Parts.SavingEndsChain) {
    saveAtEachAwait(*cast<BasicBlock>(Save));
    tidy(*Resume);
  }
  skipUnchangedSlots(*Resume, Plan.Layout);
  // Every path needs the thread's address.
  B.SetInsertPoint(&Resume->getEntryBlock(), Resume->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto *Thread = cast<Instruction>(B.thread());
  B.shareContextCalls(*Resume);
  if (Thread->use_empty())
    Thread->eraseFromParent();
  finishLocations(*Resume, &Resume->getEntryBlock());
  describeAsResumeCopy(*Resume, Copies);
  return Resume;
}

Function *lull::specialise(const FunctionPlan &Plan, const Body &Own, const Rewritten &Parts,
                           RuntimeBuilder &B) {
  Function *Resume = makeResumeCopy(Plan, Own, Parts, B);
  for (Instruction *Store : Parts.ResumeOnly)
    Store->eraseFromParent();
  fold(Parts.IsResuming, B.getFalse());
  fold(Parts.Frame, B.null());
  tidy(*Own.Code);
  finishLocations(*Own.Code, &Own.Code->getEntryBlock());
  return Resume;
}
