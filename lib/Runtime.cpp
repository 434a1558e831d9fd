#include "Runtime.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace lull;

RuntimeBuilder::RuntimeBuilder(Module &M, const Options &Opts)
    : IRBuilder<>(M.getContext()), M(M), Size(M.getDataLayout().getIntPtrType(M.getContext())),
      ContextByCall(Opts.ContextByCall) {
  // A module that names no target is compiled for the host.
  Triple Target(M.getTargetTriple());
  if (Target.getArch() == Triple::UnknownArch)
    Target = Triple(LLVM_DEFAULT_TARGET_TRIPLE);
  Arch = Target.getArch();
}

Value *RuntimeBuilder::at(Value *Base, uint64_t Offset) {
  return Offset == 0 ? Base : CreateConstInBoundsGEP1_64(getInt8Ty(), Base, Offset);
}

LoadInst *RuntimeBuilder::load(Value *Base, abi::Offset Field) {
  return CreateLoad(getPtrTy(), at(Base, Field));
}

void RuntimeBuilder::store(Value *V, Value *Base, abi::Offset Field) {
  CreateStore(V, at(Base, Field));
}

Value *RuntimeBuilder::thread() {
  if (ContextByCall) {
    CallInst *Context = callRarely("context", getPtrTy(), {});
    Context->setDoesNotAccessMemory();
    Context->setDoesNotThrow();
    Context->addFnAttr(Attribute::WillReturn);
    return Context;
  }
  constexpr StringLiteral Name = "lull_thread" LULL_ABI_SUFFIX;
  GlobalVariable *State = M.getNamedGlobal(Name);
  if (!State) {
    State =
        new GlobalVariable(M, ArrayType::get(getInt8Ty(), 0), false, GlobalValue::ExternalLinkage,
                           nullptr, Name, nullptr, GlobalValue::InitialExecTLSModel);
    State->setAlignment(Align(sizeof(uint64_t)));
  }
  return CreateThreadLocalAddress(State);
}

Value *RuntimeBuilder::isSuspending() {
  return CreateIsNotNull(load(thread(), abi::thread::link), "suspending");
}

FunctionCallee RuntimeBuilder::function(StringRef Name, Type *Result, ArrayRef<Type *> Parameters) {
  return M.getOrInsertFunction(("lull_" + Name + LULL_ABI_SUFFIX).str(),
                               FunctionType::get(Result, Parameters, false));
}

CallInst *RuntimeBuilder::call(StringRef Name, Type *Result, ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  return CreateCall(function(Name, Result, Parameters), Arguments);
}

CallInst *RuntimeBuilder::callRarely(StringRef Name, Type *Result, ArrayRef<Value *> Arguments) {
  CallInst *Call = call(Name, Result, Arguments);
  if (Arch == Triple::x86_64) {
    Function *Callee = Call->getCalledFunction();
    Callee->setCallingConv(CallingConv::PreserveMost);
    Call->setCallingConv(CallingConv::PreserveMost);
    // The lazy binder does not preserve as much.
    Callee->addFnAttr(Attribute::NonLazyBind);
  }
  return Call;
}

BasicBlock *RuntimeBuilder::newBlock(const Twine &Name) {
  return BasicBlock::Create(getContext(), Name, GetInsertBlock()->getParent());
}

void RuntimeBuilder::branchRarely(Value *Condition, BasicBlock *Rare, BasicBlock *Usual) {
  // The odds of __builtin_expect.
  constexpr uint32_t Odds = 2000;
  CreateCondBr(Condition, Rare, Usual, MDBuilder(getContext()).createBranchWeights(1, Odds));
}

Value *RuntimeBuilder::takeBlock(uint64_t Bytes) {
  abi::Offset List = abi::thread::free_list(abi::small_class(Bytes));
  BasicBlock *Pop = newBlock("pop");
  BasicBlock *Refill = newBlock("refill");
  BasicBlock *Taken = newBlock("taken");
  Value *First = load(thread(), List);
  branchRarely(CreateIsNull(First), Refill, Pop);

  SetInsertPoint(Pop);
  store(CreateLoad(getPtrTy(), First), thread(), List);
  CreateBr(Taken);

  SetInsertPoint(Refill);
  CallInst *Fresh = callRarely("refill", getPtrTy(), getInt32(abi::small_class(Bytes)));
  CreateBr(Taken);

  SetInsertPoint(Taken);
  PHINode *Block = CreatePHI(getPtrTy(), 2, "block");
  Block->addIncoming(First, Pop);
  Block->addIncoming(Fresh, Refill);
  return Block;
}

void RuntimeBuilder::giveBlock(Value *Block, uint64_t Bytes) {
  abi::Offset List = abi::thread::free_list(abi::small_class(Bytes));
  Value *State = thread();
  CreateStore(load(State, List), Block);
  store(Block, State, List);
}

bool RuntimeBuilder::fitsInWord(Type *T) const {
  return (T->isIntOrPtrTy() || T->isFPOrFPVectorTy() || T->isIntOrIntVectorTy()) &&
         M.getDataLayout().getTypeSizeInBits(T) <= 64;
}

Value *RuntimeBuilder::resize(Value *V, Type *T) {
  if (V->getType() == T)
    return V;
  const DataLayout &DL = M.getDataLayout();
  V = CreateBitOrPointerCast(V, getIntNTy(DL.getTypeSizeInBits(V->getType())));
  return CreateBitOrPointerCast(CreateZExtOrTrunc(V, getIntNTy(DL.getTypeSizeInBits(T))), T);
}

Value *RuntimeBuilder::toWord(Value *Result) {
  if (!Result || Result->getType()->isVoidTy())
    return getInt64(0);
  if (fitsInWord(Result->getType()))
    return resize(Result, getInt64Ty());
  uint64_t Bytes = M.getDataLayout().getTypeStoreSize(Result->getType());
  Value *Buffer = call("result_buffer", getPtrTy(), size(Bytes));
  CreateAlignedStore(Result, Buffer, Align(sizeof(uint64_t)));
  return resize(Buffer, getInt64Ty());
}

Value *RuntimeBuilder::fromWord(Value *Word, Type *T) {
  if (T->isVoidTy())
    return nullptr;
  if (fitsInWord(T))
    return resize(Word, T);
  return CreateAlignedLoad(T, resize(Word, getPtrTy()), Align(sizeof(uint64_t)));
}

FunctionType *RuntimeBuilder::resumeType() {
  return FunctionType::get(getVoidTy(), {getPtrTy(), getInt64Ty()}, false);
}

void RuntimeBuilder::handOver(Value *Resume, Value *Frame, Value *Word) {
  CallInst *Call = CreateCall(resumeType(), Resume, {Frame, Word});
  // Elsewhere `finish` returns at once, and the loop resumes the parent.
  if (isTunedTarget())
    Call->setTailCallKind(CallInst::TCK_MustTail);
  CreateRetVoid();
}

void RuntimeBuilder::shareContextCalls(Function &F) {
  Function *Context = ContextByCall ? M.getFunction("lull_context" LULL_ABI_SUFFIX) : nullptr;
  if (!Context || F.isDeclaration())
    return;
  DominatorTree Dominators(F);
  DenseMap<const DomTreeNode *, Instruction *> Known;
  for (DomTreeNode *Node : depth_first(&Dominators)) {
    Instruction *Address = Known.lookup(Node->getIDom());
    for (Instruction &I : make_early_inc_range(*Node->getBlock())) {
      if (auto *Call = dyn_cast<CallInst>(&I); !Call || Call->getCalledOperand() != Context)
        continue;
      if (!Address) {
        Address = &I;
        continue;
      }
      I.replaceAllUsesWith(Address);
      I.eraseFromParent();
    }
    Known[Node] = Address;
  }
}
