#include "AwaitPoints.h"

#include "Attributes.h"
#include "Marks.h"

using namespace llvm;
using namespace lull;

void lull::makeAware(CallBase &Call, RuntimeBuilder &B) {
  LLVMContext &Context = Call.getContext();
  Call.setAttributes(keepTrueAttributes(Context, Call.getAttributes(), Call.arg_size()));
  Call.dropUnknownNonDebugMetadata(LLVMContext::MD_prof);
  if (Function *Callee = Call.getCalledFunction()) {
    Callee->setAttributes(keepTrueAttributes(Context, Callee->getAttributes(), Callee->arg_size()));
    // In a position-dependent program its address would otherwise be that of a stub.
    if (Callee->isDeclaration() && Callee->hasDefaultVisibility() &&
        !Callee->hasFnAttribute(marks::Lowered))
      Callee->setDSOLocal(false);
  }
  B.SetInsertPoint(&Call);
  B.store(Call.getCalledOperand(), B.thread(), abi::thread::callee);
}

static Value *taskFrameAddress(RuntimeBuilder &B, Value *Task) {
  return B.at(Task, abi::task::frame);
}

static Value *inlineYield(RuntimeBuilder &B) {
  Value *Task = B.task();
  Value *Refusal =
      B.CreateSExt(B.CreateLoad(B.getInt8Ty(), B.at(Task, abi::task::refusal)), B.getInt16Ty());
  Value *Tail = B.load(B.thread(), abi::thread::ready_tail);
  static_assert(abi::task::yielding == 0);
  Value *StatusAndWait = B.CreateZExt(Refusal, B.getInt32Ty());
  if (B.module().getDataLayout().isBigEndian())
    StatusAndWait = B.CreateShl(StatusAndWait, 16);
  B.store(StatusAndWait, Task, abi::task::status);
  B.store(B.null(), Task, abi::task::next);
  B.CreateStore(Task, Tail);
  B.store(B.at(Task, abi::task::next), B.thread(), abi::thread::ready_tail);
  return taskFrameAddress(B, Task);
}

static Expanded expandFutureAwait(const Await &A, Value *Future, RuntimeBuilder &B) {
  BasicBlock *Pending = B.newBlock("pending");
  Value *State = B.CreateLoad(B.sizeType(), Future, "future.state");
  if (A.Result)
    A.Result->addIncoming(B.getInt32(0), B.GetInsertBlock());
  B.branchRarely(B.CreateICmpNE(State, B.size(abi::future_complete)), Pending, A.After);
  B.SetInsertPoint(Pending);
  Value *Refusal = B.call("begin_await", B.getInt32Ty(), Future);
  return {B.CreateIsNull(Refusal, "suspending"), Refusal};
}

static Expanded expandPrimitive(const Await &A, Primitive Kind, bool Inline, RuntimeBuilder &B) {
  CallBase &Call = *A.Call;
  BasicBlock *Block = Call.getParent();
  Value *Future = Kind == Primitive::Await ? Call.getArgOperand(0) : nullptr;
  Block->getTerminator()->eraseFromParent();
  // Debug records move to the end of the block, and on to what is added there.
  Call.eraseFromParent();
  B.SetInsertPoint(Block);

  Expanded Out;
  if (Kind == Primitive::Await)
    return expandFutureAwait(A, Future, B);
  if (Kind == Primitive::Suspend)
    Out.Link = taskFrameAddress(B, B.task());
  else if (Inline)
    Out.Link = inlineYield(B);
  else
    B.call("begin_yield", B.getVoidTy(), {});
  return Out;
}

Expanded lull::expandAwait(const Await &A, const Bodies &All, bool Inline, RuntimeBuilder &B) {
  CallBase *Call = A.Call;
  DebugLoc Place = Call->getDebugLoc();
  if (A.Result)
    A.Result->removeIncomingValue(0U, /*DeletePHIIfEmpty=*/false);
  B.SetCurrentDebugLocation(Place);
  if (Primitive Kind = primitiveOf(*Call); Kind != Primitive::None)
    return expandPrimitive(A, Kind, Inline, B);

  const Body *Target = All.targetOf(*Call);
  if (Target) {
    B.SetInsertPoint(Call);
    SmallVector<Value *> Arguments(Call->args());
    CallBase *Direct = callBody(B, *Target, Target->Code, Arguments, nullptr, Call);
    if (auto *Plain = dyn_cast<CallInst>(Call))
      cast<CallInst>(Direct)->setTailCallKind(Plain->getTailCallKind());
    std::exchange(Call, Direct)->eraseFromParent();
  } else {
    makeAware(*Call, B);
  }

  if (auto *Invoke = dyn_cast<InvokeInst>(Call)) {
    Invoke->setNormalDest(B.newBlock("returned"));
    Invoke->getNormalDest()->moveAfter(Invoke->getParent());
    B.SetInsertPoint(Invoke->getNormalDest());
  } else {
    Call->getParent()->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Call->getParent());
  }
  B.SetCurrentDebugLocation(Place);

  Expanded Out;
  Out.Call = Call;
  if (A.Result)
    Out.Result = Target ? resultOf(B, *Target, Call) : Call;
  Out.Flag = Target ? flagOf(B, *Target, Call) : nullptr;
  Out.Suspending = Out.Flag ? B.CreateIsNotNull(Out.Flag, "suspending") : B.isSuspending();
  return Out;
}
