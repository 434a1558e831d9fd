#include "Thunks.h"

#include "Attributes.h"
#include "Marks.h"

using namespace llvm;
using namespace lull;

Thunks::Kind Thunks::kindOf(const Body &Target) const {
  LLVMContext &Context = B.getContext();
  AttributeList Own = Target.Code->getAttributes();
  AttributeList Shared = Own.removeFnAttributes(Context).addFnAttributes(
      Context, AttrBuilder(Context, targetAttributes(Context, Own.getFnAttrs())));
  return {Target.SourceType, Target.Code->getFunctionType(), Shared, Target.Code->getCallingConv(),
          unsigned(Target.Frame)};
}

Function *Thunks::begin(FunctionType *Type, AttributeList Attributes, StringRef Name) {
  Function *Thunk = Function::Create(Type, GlobalValue::InternalLinkage, Name, B.module());
  Thunk->setAttributes(Attributes);
  Thunk->addFnAttr(marks::Lowered);
  Thunk->addFnAttr(Attribute::NoInline);
  Thunk->addFnAttr(Attribute::OptimizeForSize);
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Thunk));
  B.SetCurrentDebugLocation({});
  return Thunk;
}

static Function *resumeFunction(RuntimeBuilder &B, StringRef Name) {
  return cast<Function>(B.function(Name, B.getVoidTy(), B.resumeType()->params()).getCallee());
}

void lull::emitEndOfResume(RuntimeBuilder &B, const Body &Target, Value *Frame, Value *Returned) {
  BasicBlock *Suspended = B.newBlock("suspended");
  BasicBlock *Finished = B.newBlock("finished");
  B.CreateCondBr(isSuspending(B, Target, Returned), Suspended, Finished);
  B.SetInsertPoint(Suspended);
  B.call("suspended", B.getVoidTy(), Frame)->setTailCall();
  B.CreateRetVoid();
  B.SetInsertPoint(Finished);
  B.handOver(resumeFunction(B, "finish"), Frame, B.toWord(resultOf(B, Target, Returned)));
}

static unsigned countArguments(const Body &Target) {
  return Target.Code->arg_size() - unsigned(Target.Frame == FramePassing::LastParameter);
}

bool Thunks::fitsRegisters(const Body &Target, unsigned Spare) const {
  auto IsWord = [](Type *T) {
    return T->isIntegerTy() ? T->getIntegerBitWidth() <= 64
                            : T->isPointerTy() && T->getPointerAddressSpace() == 0;
  };
  const Function &Code = *Target.Code;
  Type *Result = Target.SourceType->getReturnType();
  return B.isTunedTarget() && B.sizeType()->getBitWidth() == 64 &&
         is_contained({CallingConv::C, CallingConv::Fast}, Code.getCallingConv()) &&
         (Result->isVoidTy() || IsWord(Result)) &&
         Code.arg_size() + Spare <= abi::register_arguments &&
         all_of(Code.args(), [&](const Argument &Parameter) {
           AttributeSet Passing = Code.getAttributes().getParamAttrs(Parameter.getArgNo());
           return IsWord(Parameter.getType()) && all_of(Passing, [](Attribute A) {
                    return A.hasAttribute(Attribute::ZExt) || A.hasAttribute(Attribute::SExt);
                  });
         });
}

Function *Thunks::resumer(const Body &Target) {
  if (fitsRegisters(Target, 0)) {
    StringRef Name = Target.Frame == FramePassing::ThreadWord ? "resume_entry" : "resume_body";
    return resumeFunction(B, Name);
  }
  Kind Key = kindOf(Target);
  Function *&Thunk = Resumers[Key];
  if (Thunk)
    return Thunk;
  AttributeSet ForFunction = std::get<AttributeList>(Key).getFnAttrs();
  Thunk =
      begin(B.resumeType(), AttributeList::get(B.getContext(), ForFunction, {}, {}), "lull.resume");
  SmallVector<Value *> Arguments;
  for (unsigned Index = 0; Index != countArguments(Target); ++Index) {
    Argument *Parameter = Target.Code->getArg(Index);
    if (!Parameter->hasByValAttr()) {
      Arguments.push_back(PoisonValue::get(Parameter->getType()));
      continue;
    }
    // The call copies it, so it must point somewhere.
    AllocaInst *Dummy = B.CreateAlloca(Parameter->getParamByValType());
    Dummy->setAlignment(std::max(Dummy->getAlign(), Parameter->getParamAlign().valueOrOne()));
    Arguments.push_back(Dummy);
  }
  Value *Frame = Thunk->getArg(0);
  B.store(Thunk->getArg(1), B.thread(), abi::thread::result);
  Value *Code = B.load(B.load(Frame, abi::frame::function), abi::function::body);
  if (Target.Frame == FramePassing::ThreadWord)
    B.store(Code, B.thread(), abi::thread::callee);
  emitEndOfResume(B, Target, Frame, callBody(B, Target, Code, Arguments, Frame));
  return Thunk;
}

Function *Thunks::blocker(const Body &Target) {
  Kind Key = kindOf(Target);
  Function *&Thunk = Blockers[Key];
  if (Thunk)
    return Thunk;
  SmallVector<Type *> Parameters(
      Target.Code->getFunctionType()->params().take_front(countArguments(Target)));
  Parameters.push_back(B.getPtrTy());
  Type *ResultType = Target.SourceType->getReturnType();
  Thunk = begin(FunctionType::get(ResultType, Parameters, false), std::get<AttributeList>(Key),
                "lull.block");
  Thunk->setCallingConv(Target.Code->getCallingConv());

  SmallVector<Value *> Arguments(make_pointer_range(Thunk->args()));
  Value *Descriptor = Arguments.pop_back_val();
  Value *Boundary = B.call("enter", B.getPtrTy(), Descriptor);
  Value *Returned =
      callBody(B, Target, B.load(Descriptor, abi::function::body), Arguments, nullptr);
  Value *AtOnce = resultOf(B, Target, Returned);
  BasicBlock *Called = B.GetInsertBlock();
  BasicBlock *Block = B.newBlock("block");
  BasicBlock *Leave = B.newBlock("leave");
  B.branchRarely(B.CreateAnd(isSuspending(B, Target, Returned), B.CreateIsNotNull(Boundary)), Block,
                 Leave);

  B.SetInsertPoint(Block);
  Value *Later = B.fromWord(B.call("block", B.getInt64Ty(), Boundary), ResultType);
  B.CreateBr(Leave);

  B.SetInsertPoint(Leave);
  PHINode *Result = AtOnce ? B.CreatePHI(ResultType, 2) : nullptr;
  B.call("leave", B.getVoidTy(), Boundary);
  if (!Result)
    return B.CreateRetVoid()->getFunction();
  Result->addIncoming(AtOnce, Called);
  Result->addIncoming(Later, Block);
  return B.CreateRet(Result)->getFunction();
}

CallInst *Thunks::emitBlockingCall(const Body &Target, ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All(Arguments);
  if (!fitsRegisters(Target, 1)) {
    Function *Blocker = nullptr;
    {
      IRBuilderBase::InsertPointGuard Guard(B);
      Blocker = blocker(Target);
    }
    All.push_back(Target.Descriptor);
    CallInst *Call = B.CreateCall(Blocker, All);
    Call->setCallingConv(Blocker->getCallingConv());
    Call->setAttributes(Blocker->getAttributes().removeFnAttributes(B.getContext()));
    return Call;
  }

  if (Target.Frame == FramePassing::LastParameter)
    All.push_back(B.null());
  All.resize(abi::register_arguments - 1, PoisonValue::get(B.getInt64Ty()));
  All.push_back(Target.Descriptor);
  CallInst *Call = B.call("call_blocking", Target.SourceType->getReturnType(), All);
  for (unsigned Index = 0; Index != Arguments.size(); ++Index)
    for (Attribute Extension : Target.Code->getAttributes().getParamAttrs(Index))
      Call->addParamAttr(Index, Extension);
  return Call;
}
