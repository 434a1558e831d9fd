// The early step: records the marks that optimisation would erase or be hindered by, and gives a
// `main` that waits its loop.
#include "AwaitGraph.h"
#include "Marks.h"
#include "lull/abi.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace lull;

/// Turns `LULL_ASYNC` into an attribute. Its entry in the table would keep the function alive and
/// count as taking its address.
static bool adoptAnnotations(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  auto *Entries =
      Table && Table->hasInitializer() ? dyn_cast<ConstantArray>(Table->getInitializer()) : nullptr;
  if (!Entries)
    return false;

  SmallVector<Constant *> Kept;
  SmallSetVector<Constant *, 8> Mentioned;
  for (Value *Operand : Entries->operands()) {
    auto *Entry = cast<Constant>(Operand);
    StringRef Text;
    auto *F = isa<ConstantStruct>(Entry) && Entry->getNumOperands() > 1
                  ? dyn_cast<Function>(Entry->getOperand(0)->stripPointerCastsAndAliases())
                  : nullptr;
    if (!F || !getConstantStringInfo(Entry->getOperand(1), Text) || Text != marks::Async) {
      Kept.push_back(Entry);
      continue;
    }
    F->addFnAttr(marks::Async);
    for (Value *Part : Entry->operands())
      if (isa<GlobalValue>(Part))
        Mentioned.insert(cast<Constant>(Part));
  }
  if (Mentioned.empty())
    return false;

  if (!Kept.empty()) {
    auto *Type = ArrayType::get(Entries->getType()->getElementType(), Kept.size());
    auto *Rest =
        new GlobalVariable(M, Type, false, Table->getLinkage(), ConstantArray::get(Type, Kept));
    Rest->setSection(Table->getSection());
    Rest->takeName(Table);
  }
  Table->eraseFromParent();
  for (Constant *Part : Mentioned) {
    Part->removeDeadConstantUsers();
    if (auto *Text = dyn_cast<GlobalVariable>(Part);
        Text && Text->hasLocalLinkage() && Text->use_empty())
      Text->eraseFromParent();
  }
  return true;
}

/// Inlining erases a function's mark, but not its calls'.
static bool stampIndirectCalls(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasFnAttribute(marks::Async) || F.hasFnAttribute(marks::Lowered))
      continue;
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isIndirectCall()) {
        Call->addFnAttr(Attribute::get(M.getContext(), marks::Indirect));
        Changed = true;
      }
    }
  }
  return Changed;
}

/// A definition that is only there to be inlined is gone by the late step, and with it the
/// evidence.
static bool markBorrowedDefinitions(const AwaitGraph &Graph) {
  bool Changed = false;
  for (const auto &[F, Node] : Graph.functions()) {
    if (F->hasAvailableExternallyLinkage() && Node.Sureness != Certainty::Possible) {
      F->addFnAttr(marks::Async);
      Changed = true;
    }
  }
  return Changed;
}

static Function *createBeside(Function &Main, FunctionType *Type, const Twine &Name) {
  Function *F = Function::Create(Type, GlobalValue::InternalLinkage, Name, Main.getParent());
  for (Attribute Attr : Main.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute() ? Attr.getKindAsString() != marks::Async
                                 : Attr.hasAttribute(Attribute::UWTable))
      F->addFnAttr(Attr);
  BasicBlock::Create(Main.getContext(), "", F);
  return F;
}

/// Emits `lull_run` of a task that calls `Body`. The arguments and the result stay on this stack.
static Value *emitRunAsTask(IRBuilder<> &B, Function &Body, ArrayRef<Value *> Arguments) {
  Type *Ptr = B.getPtrTy();
  SmallVector<Type *> Fields(Body.getFunctionType()->params());
  bool HasResult = !Body.getReturnType()->isVoidTy();
  if (HasResult)
    Fields.push_back(Body.getReturnType());
  auto *Record = StructType::get(B.getContext(), Fields);

  Function *Task = createBeside(Body, FunctionType::get(Ptr, Ptr, false), "main.task");
  IRBuilder<> InTask(&Task->getEntryBlock());
  Value *Shared = B.CreateAlloca(Record);
  SmallVector<Value *> Unpacked;
  for (auto [Index, Argument] : enumerate(Arguments)) {
    B.CreateStore(Argument, B.CreateStructGEP(Record, Shared, Index));
    Unpacked.push_back(
        InTask.CreateLoad(Fields[Index], InTask.CreateStructGEP(Record, Task->getArg(0), Index)));
  }
  CallInst *Call = InTask.CreateCall(&Body, Unpacked);
  Call->setCallingConv(Body.getCallingConv());
  // Inlined into a function without debug information, it would lose its own.
  Call->setIsNoInline();
  if (HasResult)
    InTask.CreateStore(Call, InTask.CreateStructGEP(Record, Task->getArg(0), Arguments.size()));
  InTask.CreateRet(Constant::getNullValue(Ptr));
  Task->addFnAttr(marks::SourceName, "(start of main)");

  B.CreateCall(Body.getParent()->getOrInsertFunction("lull_run", Ptr, Ptr, Ptr), {Task, Shared});
  return HasResult
             ? B.CreateLoad(Fields.back(), B.CreateStructGEP(Record, Shared, Arguments.size()))
             : nullptr;
}

/// A `main` that only might wait may well call `lull_run` itself, which a task must not. So it
/// stays outside any task, where a wait runs the loop, and the remaining tasks finish after it.
static Value *emitRunOutside(IRBuilder<> &B, Function &Body, ArrayRef<Value *> Arguments) {
  CallInst *Call = B.CreateCall(&Body, Arguments);
  Call->setCallingConv(Body.getCallingConv());
  Call->setIsNoInline();
  B.CreateCall(Body.getParent()->getOrInsertFunction("lull_drain" LULL_ABI_SUFFIX, B.getVoidTy()));
  return Call->getType()->isVoidTy() ? nullptr : Call;
}

static bool driveMain(Module &M, const AwaitGraph &Graph) {
  // On WebAssembly, clang renames a `main` that takes arguments.
  Function *Body = M.getFunction("__main_argc_argv");
  if (!Body)
    Body = M.getFunction("main");
  const AwaitGraph::Node *Node = Graph.nodeOf(Body);
  if (!Node || Body->hasLocalLinkage())
    return false;

  Function *Main = createBeside(*Body, Body->getFunctionType(), "");
  Main->setLinkage(Body->getLinkage());
  Main->setVisibility(Body->getVisibility());
  Main->setDSOLocal(Body->isDSOLocal());
  Main->setCallingConv(Body->getCallingConv());
  Main->addFnAttr(marks::Lowered);
  Main->takeName(Body);
  Body->replaceUsesWithIf(Main, [](Use &U) { return isa<GlobalAlias>(U.getUser()); });
  Body->setName("main.body");
  Body->setLinkage(GlobalValue::InternalLinkage);
  Body->addFnAttr(marks::SourceName, "main");

  IRBuilder<> B(&Main->getEntryBlock());
  SmallVector<Value *> Arguments(make_pointer_range(Main->args()));
  Value *Result = Node->Sureness == Certainty::Proven ? emitRunAsTask(B, *Body, Arguments)
                                                      : emitRunOutside(B, *Body, Arguments);
  Result ? B.CreateRet(Result) : B.CreateRetVoid();
  return true;
}

bool lull::prepareAwaits(Module &M, const Options &Opts) {
  bool Changed = adoptAnnotations(M);
  Changed |= stampIndirectCalls(M);
  AwaitGraph Graph(M, Opts);
  Changed |= markBorrowedDefinitions(Graph);
  return driveMain(M, Graph) || Changed;
}
