#include "Bodies.h"

#include "Attributes.h"
#include "Descriptor.h"
#include "Marks.h"
#include "TailCycles.h"

using namespace llvm;
using namespace lull;

static bool hasLabelAddresses(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); });
}

static bool mayStayInEntry(const Function &F) {
  // The descriptor could not name a copy that the linker may discard for a different function.
  bool MayBeReplaced = F.hasComdat() && !F.hasLinkOnceODRLinkage() && !F.hasWeakODRLinkage();
  return !F.isVarArg() && !F.hasOptNone() && !MayBeReplaced && !hasLabelAddresses(F);
}

static bool isDirect(const Function &F) {
  // A table of label addresses that the linker keeps may belong to another file's copy.
  if (F.isWeakForLinker() && hasLabelAddresses(F))
    return false;
  return !F.isVarArg() && !F.isInterposable() && (F.isDSOLocal() || F.isWeakForLinker());
}

const Body *Bodies::targetOf(const CallBase &Call) const {
  const Function *Callee = calleeOf(Call);
  auto Found = ByFunction.find(Callee);
  if (Found == ByFunction.end() || !Found->second.IsDirect || Call.isMustTailCall() ||
      Call.getFunctionType() != Callee->getFunctionType() ||
      Call.getCallingConv() != Callee->getCallingConv())
    return nullptr;
  if (const auto *Alias = dyn_cast<GlobalAlias>(Call.getCalledOperand()))
    if (Alias->isInterposable() || !(Alias->isDSOLocal() || Alias->isWeakForLinker()))
      return nullptr;
  return &Found->second;
}

static bool fitsBesideFlag(Type *Result) {
  return Result->isVoidTy() || Result->isPointerTy() || Result->isFloatTy() ||
         Result->isDoubleTy() || (Result->isIntegerTy() && Result->getIntegerBitWidth() <= 64);
}

static Function *createCode(const FunctionPlan &Plan, const Body &Shape, RuntimeBuilder &B) {
  Function &F = *Plan.F;
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  if (F.isVarArg())
    Parameters.push_back(B.getPtrTy());
  if (Shape.Frame == FramePassing::LastParameter)
    Parameters.push_back(B.getPtrTy());
  // A placeholder for a void result keeps the flag in the register that it has elsewhere.
  Type *Result = F.getReturnType();
  if (Shape.ReturnsFlag)
    Result = StructType::get(Result->isVoidTy() ? B.getInt64Ty() : Result, B.getInt32Ty());

  Function *Code = Function::Create(FunctionType::get(Result, Parameters, false),
                                    GlobalValue::InternalLinkage, F.getAddressSpace(),
                                    GlobalValue::dropLLVMManglingEscape(F.getName()) + ".lull");
  F.getParent()->getFunctionList().insertAfter(F.getIterator(), Code);
  Code->setCallingConv(F.getCallingConv());
  Code->setAlignment(F.getAlign());
  if (!F.hasComdat())
    Code->setSection(F.getSection());
  Code->setAttributes(keepTrueAttributes(F.getContext(), F.getAttributes(), F.arg_size()));
  if (Shape.ReturnsFlag)
    Code->setAttributes(
        Code->getAttributes().removeAttributesAtIndex(F.getContext(), AttributeList::ReturnIndex));
  if (!Plan.HasMustTailCall && !Shape.StaysInEntry)
    for (unsigned Index = 0; Index != F.arg_size(); ++Index)
      Code->removeParamAttr(Index, Attribute::StructRet);
  for (StringRef Name :
       {StringRef(marks::Async), StringRef(marks::SourceName), StringRef("wasm-export-name")})
    Code->removeFnAttr(Name);
  Code->addFnAttr(marks::Lowered);
  if (Plan.SavesSelector)
    Code->addFnAttr(Attribute::NoInline);
  return Code;
}

Bodies::Bodies(ArrayRef<FunctionPlan> Plans, RuntimeBuilder &B) {
  for (const FunctionPlan &Plan : Plans) {
    FramePassing Frame = Plan.Shape != Form::General ? FramePassing::None
                         : Plan.HasMustTailCall      ? FramePassing::ThreadWord
                                                     : FramePassing::LastParameter;
    bool ReturnsFlag =
        B.isTunedTarget() && !Plan.HasMustTailCall && fitsBesideFlag(Plan.F->getReturnType());
    ByFunction[Plan.F] = {nullptr, nullptr,     Plan.F->getFunctionType(),
                          Frame,   ReturnsFlag, isDirect(*Plan.F)};
  }

  DenseSet<const Function *> MustJump = findTailCyclesThroughEntries(Plans, *this);
  DenseSet<const Body *> CalledDirectly;
  for (const FunctionPlan &Plan : Plans)
    for (const Await &A : concat<const Await>(Plan.States, Plan.LastActs))
      CalledDirectly.insert(targetOf(*A.Call));

  for (const FunctionPlan &Plan : Plans) {
    Body &Own = ByFunction[Plan.F];
    // In a lazy JIT the descriptor would hold a stub, which the check would refuse for ever.
    Own.StaysInEntry = !B.isForJit() && !CalledDirectly.contains(&Own) && mayStayInEntry(*Plan.F);
    if (Own.StaysInEntry && Own.Frame != FramePassing::None)
      Own.Frame = FramePassing::ThreadWord;
    // A body that returns a flag cannot jump to an entry.
    if (Own.StaysInEntry || MustJump.contains(Plan.F))
      Own.ReturnsFlag = false;
    Own.Code = createCode(Plan, Own, B);
    Own.Descriptor = createDescriptor(Plan, B);
  }
}

CallBase *lull::callBody(RuntimeBuilder &B, const Body &Target, Value *Code,
                         ArrayRef<Value *> Arguments, Value *Frame, CallBase *Replacing) {
  SmallVector<Value *> All(Arguments);
  if (Target.Frame == FramePassing::LastParameter)
    All.push_back(Frame ? Frame : B.null());
  else if (Frame)
    B.store(Frame, B.thread(), abi::thread::resuming);
  SmallVector<OperandBundleDef> Bundles;
  if (Replacing)
    Replacing->getOperandBundlesAsDefs(Bundles);

  FunctionType *Type = Target.Code->getFunctionType();
  CallBase *Call = nullptr;
  if (auto *Invoke = dyn_cast_or_null<InvokeInst>(Replacing))
    Call =
        B.CreateInvoke(Type, Code, Invoke->getNormalDest(), Invoke->getUnwindDest(), All, Bundles);
  else
    Call = B.CreateCall(Type, Code, All, Bundles);
  Call->setCallingConv(Target.Code->getCallingConv());
  Call->setAttributes(Target.Code->getAttributes().removeFnAttributes(B.getContext()));
  if (Replacing && Replacing->isStrictFP())
    Call->addFnAttr(Attribute::StrictFP);
  return Call;
}

Value *lull::resultOf(RuntimeBuilder &B, const Body &Target, Value *Returned) {
  if (Target.SourceType->getReturnType()->isVoidTy())
    return nullptr;
  return Target.ReturnsFlag ? B.CreateExtractValue(Returned, 0) : Returned;
}

Value *lull::flagOf(RuntimeBuilder &B, const Body &Target, Value *Returned) {
  return Target.ReturnsFlag ? B.CreateExtractValue(Returned, 1) : nullptr;
}

Value *lull::isSuspending(RuntimeBuilder &B, const Body &Target, Value *Returned) {
  Value *Flag = flagOf(B, Target, Returned);
  return Flag ? B.CreateIsNotNull(Flag, "suspending") : B.isSuspending();
}
