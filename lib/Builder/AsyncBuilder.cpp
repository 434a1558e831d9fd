// A typed task's handle is a counted record from the runtime:
//
//   { lull_task *, result, arguments..., callee if the call is indirect }
//
// The handle, the task and each join under way hold one count. Sizes are constant expressions, so
// the module's data layout may be set later.
#include "lull/AsyncBuilder.h"

#include "Marks.h"
#include "lull/abi.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace lull;

constexpr StringLiteral NewRecord = "lull_record_new" LULL_ABI_SUFFIX;
constexpr StringLiteral RetainRecord = "lull_record_retain" LULL_ABI_SUFFIX;
constexpr StringLiteral ReleaseRecord = "lull_record_release" LULL_ABI_SUFFIX;
constexpr unsigned ResultField = 1;
constexpr unsigned FirstArgumentField = 2;

static Module &moduleOf(IRBuilderBase &B) { return *B.GetInsertBlock()->getModule(); }

static Value *callRuntime(IRBuilderBase &B, StringRef Name, Type *Result,
                          ArrayRef<Type *> Parameters, ArrayRef<Value *> Arguments) {
  return B.CreateCall(
      moduleOf(B).getOrInsertFunction(Name, FunctionType::get(Result, Parameters, false)),
      Arguments);
}

/// For a function whose parameters are all pointers.
static Value *callRuntime(IRBuilderBase &B, StringRef Name, Type *Result,
                          ArrayRef<Value *> Arguments) {
  return callRuntime(B, Name, Result, SmallVector<Type *>(Arguments.size(), B.getPtrTy()),
                     Arguments);
}

/// For a function from two `size_t` to a pointer.
static Value *callWithSizes(IRBuilderBase &B, StringRef Name, Value *First, Value *Second) {
  Type *Size = B.getIntPtrTy(moduleOf(B).getDataLayout());
  auto Fit = [&](Value *V) {
    return V->getType()->isIntegerTy() ? B.CreateZExtOrTrunc(V, Size) : V;
  };
  return callRuntime(B, Name, B.getPtrTy(), {Size, Size}, {Fit(First), Fit(Second)});
}

static Type *storedType(Type *T) { return T->isVoidTy() ? StructType::get(T->getContext()) : T; }

/// A slot that holds `Initial` until the caller ends its lifetime.
static AllocaInst *createTemporary(IRBuilderBase &B, Value *Initial) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst *Slot =
      IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Initial->getType(), nullptr, "item");
  B.CreateLifetimeStart(Slot);
  B.CreateStore(Initial, Slot);
  return Slot;
}

namespace {

/// The record of one spawn site, and the functions that unpack it.
class Capture {
public:
  Capture(IRBuilderBase &B, FunctionCallee Callee, ArrayRef<Value *> Arguments)
      : B(B), Callee(Callee), Arguments(Arguments),
        Known(dyn_cast<Function>(Callee.getCallee()->stripPointerCastsAndAliases())) {
    SmallVector<Type *> Fields{B.getPtrTy(), storedType(Callee.getFunctionType()->getReturnType())};
    for (auto [Index, Argument] : enumerate(Arguments))
      Fields.push_back(copiedType(Index) ? copiedType(Index) : Argument->getType());
    if (!Known)
      Fields.push_back(Callee.getCallee()->getType());
    Layout = StructType::get(B.getContext(), Fields);
  }

  Value *createRecord() {
    Value *Record = callWithSizes(B, NewRecord, ConstantExpr::getSizeOf(Layout),
                                  ConstantExpr::getAlignOf(Layout));
    B.CreateStore(Constant::getNullValue(Layout->getElementType(ResultField)),
                  B.CreateStructGEP(Layout, Record, ResultField));
    for (auto [Index, Argument] : enumerate(Arguments)) {
      Value *Field = B.CreateStructGEP(Layout, Record, FirstArgumentField + Index);
      if (Type *Copied = copiedType(Index))
        B.CreateMemCpy(Field, Align(), Argument, Align(), ConstantExpr::getSizeOf(Copied));
      else
        B.CreateStore(Argument, Field);
    }
    if (!Known)
      B.CreateStore(Callee.getCallee(), B.CreateStructGEP(Layout, Record, calleeField()));
    return Record;
  }

  Function *createTaskThunk() {
    Function *Thunk = createThunk(B.getPtrTy(), ".task");
    IRBuilder<> In(&Thunk->getEntryBlock());
    Value *Record = Thunk->getArg(0);
    Value *Target = Known ? Callee.getCallee() : loadField(In, Record, calleeField());
    CallInst *Call = callUnpacked(In, Record, {Callee.getFunctionType(), Target}, Known);
    if (!Call->getType()->isVoidTy())
      In.CreateStore(Call, In.CreateStructGEP(Layout, Record, ResultField));
    callRuntime(In, ReleaseRecord, In.getVoidTy(), Record);
    In.CreateRet(Constant::getNullValue(In.getPtrTy()));
    return Thunk;
  }

  Value *createDiscardThunk(Function *Discard) {
    if (!Discard)
      return moduleOf(B)
          .getOrInsertFunction(ReleaseRecord, B.getVoidTy(), B.getPtrTy())
          .getCallee();
    Function *Thunk = createThunk(B.getVoidTy(), ".discard");
    IRBuilder<> In(&Thunk->getEntryBlock());
    callUnpacked(In, Thunk->getArg(0), Discard, Discard);
    callRuntime(In, ReleaseRecord, In.getVoidTy(), Thunk->getArg(0));
    In.CreateRetVoid();
    return Thunk;
  }

private:
  Type *copiedType(unsigned Index) const {
    return Known ? Known->getParamByValType(Index) : nullptr;
  }

  unsigned calleeField() const { return FirstArgumentField + Arguments.size(); }

  Value *loadField(IRBuilderBase &In, Value *Record, unsigned Field) const {
    return In.CreateLoad(Layout->getElementType(Field), In.CreateStructGEP(Layout, Record, Field));
  }

  Function *createThunk(Type *Result, StringRef Suffix) {
    Function *Model = Known ? Known : B.GetInsertBlock()->getParent();
    Function *Thunk =
        Function::Create(FunctionType::get(Result, B.getPtrTy(), false),
                         GlobalValue::InternalLinkage, Model->getName() + Suffix, moduleOf(B));
    // They decide how vectors are passed.
    for (StringRef Name : {"target-cpu", "target-features"})
      if (Model->hasFnAttribute(Name))
        Thunk->addFnAttr(Model->getFnAttribute(Name));
    BasicBlock::Create(B.getContext(), "", Thunk);
    return Thunk;
  }

  CallInst *callUnpacked(IRBuilderBase &In, Value *Record, FunctionCallee Target,
                         const Function *Declared) const {
    SmallVector<Value *> Unpacked;
    for (unsigned Index = 0; Index != Arguments.size(); ++Index)
      Unpacked.push_back(copiedType(Index)
                             ? In.CreateStructGEP(Layout, Record, FirstArgumentField + Index)
                             : loadField(In, Record, FirstArgumentField + Index));
    CallInst *Call = In.CreateCall(Target, Unpacked);
    if (Declared) {
      Call->setCallingConv(Declared->getCallingConv());
      Call->setAttributes(Declared->getAttributes().removeFnAttributes(In.getContext()));
      // Inlined into a function without debug information, it would lose its own.
      if (moduleOf(In).getNamedMetadata("llvm.dbg.cu"))
        Call->setIsNoInline();
    }
    AsyncBuilder::markAsync(*Call);
    return Call;
  }

  IRBuilderBase &B;
  FunctionCallee Callee;
  ArrayRef<Value *> Arguments;
  Function *Known;
  StructType *Layout;
};

} // namespace

void AsyncBuilder::markAsync(Function &F) { F.addFnAttr(marks::Async); }

void AsyncBuilder::markAsync(CallBase &Call) {
  Call.addFnAttr(Attribute::get(Call.getContext(), marks::Async));
}

Value *AsyncBuilder::createAwait(Value *Future) {
  return callRuntime(B, "lull_await", B.getInt32Ty(), Future);
}

Value *AsyncBuilder::createYield() { return callRuntime(B, "lull_yield", B.getInt32Ty(), {}); }

Value *AsyncBuilder::createSleep(Value *Nanoseconds) {
  if (Nanoseconds->getType()->isIntegerTy())
    Nanoseconds = B.CreateSExtOrTrunc(Nanoseconds, B.getInt64Ty());
  return callRuntime(B, "lull_sleep", B.getInt32Ty(), B.getInt64Ty(), Nanoseconds);
}

void AsyncBuilder::createComplete(Value *Future) {
  callRuntime(B, "lull_future_complete", B.getVoidTy(), Future);
}

Value *AsyncBuilder::createSpawn(FunctionCallee Callee, ArrayRef<Value *> Arguments,
                                 Function *Discard) {
  Capture Site(B, Callee, Arguments);
  Value *Record = Site.createRecord();
  B.CreateStore(callRuntime(B, "lull_spawn_owned", B.getPtrTy(),
                            {Site.createTaskThunk(), Record, Site.createDiscardThunk(Discard)}),
                Record);
  return Record;
}

AsyncBuilder::Outcome AsyncBuilder::createJoin(Value *Handle, Type *ResultType) {
  auto Join = [&] {
    return callRuntime(B, "lull_join", B.getInt32Ty(),
                       {createRawTask(Handle), Constant::getNullValue(B.getPtrTy())});
  };
  if (ResultType->isVoidTy())
    return {Join(), nullptr};
  callRuntime(B, RetainRecord, B.getVoidTy(), Handle);
  Value *Status = Join();
  Value *Result =
      B.CreateLoad(ResultType, B.CreateStructGEP(StructType::get(B.getPtrTy(), ResultType), Handle,
                                                 ResultField));
  callRuntime(B, ReleaseRecord, B.getVoidTy(), Handle);
  // The task may have finished between a cancel and the joiner's turn.
  return {Status,
          B.CreateSelect(B.CreateIsNull(Status), Result, Constant::getNullValue(ResultType))};
}

void AsyncBuilder::createCancel(Value *Handle) {
  callRuntime(B, "lull_cancel", B.getVoidTy(), createRawTask(Handle));
}

void AsyncBuilder::createTaskDrop(Value *Handle) {
  callRuntime(B, "lull_task_drop", B.getVoidTy(), createRawTask(Handle));
  callRuntime(B, ReleaseRecord, B.getVoidTy(), Handle);
}

Value *AsyncBuilder::createRawTask(Value *Handle) { return B.CreateLoad(B.getPtrTy(), Handle); }

Value *AsyncBuilder::createParkNew() { return callRuntime(B, "lull_park_new", B.getPtrTy(), {}); }

Value *AsyncBuilder::createParkWaker(Value *Park) {
  return callRuntime(B, "lull_park_waker", B.getPtrTy(), Park);
}

Value *AsyncBuilder::createParkWait(Value *Park) {
  return callRuntime(B, "lull_park_wait", B.getInt32Ty(), Park);
}

void AsyncBuilder::createParkDrop(Value *Park) {
  callRuntime(B, "lull_park_drop", B.getVoidTy(), Park);
}

Value *AsyncBuilder::createWake(Value *Waker) {
  return callRuntime(B, "lull_waker_wake", B.getInt1Ty(), Waker);
}

void AsyncBuilder::createWakerDrop(Value *Waker) {
  callRuntime(B, "lull_waker_drop", B.getVoidTy(), Waker);
}

Value *AsyncBuilder::createChannelNew(Type *ItemType, Value *Capacity) {
  return callWithSizes(B, "lull_channel_new", ConstantExpr::getSizeOf(storedType(ItemType)),
                       Capacity);
}

Value *AsyncBuilder::createSend(Value *Channel, Value *Item) {
  AllocaInst *Slot = createTemporary(B, Item);
  Value *Status = callRuntime(B, "lull_channel_send", B.getInt32Ty(), {Channel, Slot});
  B.CreateLifetimeEnd(Slot);
  return Status;
}

AsyncBuilder::Outcome AsyncBuilder::createReceive(Value *Channel, Type *ItemType) {
  AllocaInst *Slot = createTemporary(B, Constant::getNullValue(storedType(ItemType)));
  Value *Status = callRuntime(B, "lull_channel_recv", B.getInt32Ty(), {Channel, Slot});
  Value *Item = ItemType->isVoidTy() ? nullptr : B.CreateLoad(ItemType, Slot);
  B.CreateLifetimeEnd(Slot);
  return {Status, Item};
}

void AsyncBuilder::createChannelClose(Value *Channel) {
  callRuntime(B, "lull_channel_close", B.getVoidTy(), Channel);
}

void AsyncBuilder::createChannelFree(Value *Channel) {
  callRuntime(B, "lull_channel_free", B.getVoidTy(), Channel);
}
