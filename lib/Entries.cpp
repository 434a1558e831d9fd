#include "Entries.h"

#include "Attributes.h"
#include "Marks.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace lull;

/// Room for a `va_list` on any target.
constexpr uint64_t ListSize = 64;

/// The function's name may stand for another definition, which could call this one without being
/// lowered itself. Copies of an inline function never call each other.
static Constant *ownAddress(Function &F) {
  if (F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage() || (F.isDSOLocal() && !F.isInterposable()))
    return &F;
  return GlobalAlias::create(GlobalValue::PrivateLinkage, F.getName() + ".local", &F);
}

/// Without a line of its own, a debugger's `step` would pass over the entry and the body with it.
static DebugLoc describeEntry(Function &F, const DISubprogram *Source) {
  if (!Source)
    return {};
  LLVMContext &Context = F.getContext();
  auto *Type =
      DISubroutineType::get(Context, DINode::FlagZero, 0, MDTuple::get(Context, {nullptr}));
  DISubprogram *Entry = DISubprogram::getDistinct(
      Context, Source->getFile(), (Source->getName() + ".entry").str(), StringRef(),
      Source->getFile(), Source->getLine(), Type, Source->getLine(), nullptr, 0, 0,
      DINode::FlagArtificial, DISubprogram::toSPFlags(true, true, Source->isOptimized()),
      Source->getUnit());
  F.setSubprogram(Entry);
  return DILocation::get(Context, Source->getLine(), 0, Entry);
}

void lull::buildEntry(Function &F, const Body &Own, bool MustJump, Thunks &Shared,
                      RuntimeBuilder &B) {
  Function *Blocker = Shared.blocker(Own);
  F.setAttributes(keepTrueAttributes(F.getContext(), F.getAttributes(), F.arg_size()));
  for (Attribute::AttrKind Guard :
       {Attribute::StackProtect, Attribute::StackProtectReq, Attribute::StackProtectStrong})
    F.removeFnAttr(Guard);
  F.removeFnAttr("disable-tail-calls");
  F.addFnAttr(marks::Async);
  // A caller that is lowered at link time must still see a call.
  F.addFnAttr(Attribute::NoInline);

  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  B.SetCurrentDebugLocation(describeEntry(F, Own.Code->getSubprogram()));
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  if (F.isVarArg()) {
    AllocaInst *List = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), ListSize));
    List->setAlignment(Align(abi::grain));
    B.CreateIntrinsic(Intrinsic::vastart, List->getType(), List);
    Arguments.push_back(List);
  }
  bool MayJump = !F.isVarArg() && !F.getAttributes().hasAttrSomewhere(Attribute::ByVal);
  auto Return = [&](Value *Result) { Result ? B.CreateRet(Result) : B.CreateRetVoid(); };

  BasicBlock *Aware = B.newBlock("aware");
  BasicBlock *Unaware = B.newBlock("unaware");
  Value *Announced = B.load(B.thread(), abi::thread::callee);
  B.branchRarely(B.CreateICmpNE(Announced, ownAddress(F)), Unaware, Aware);

  B.SetInsertPoint(Aware);
  B.store(B.null(), B.thread(), abi::thread::callee);
  auto *Call = cast<CallInst>(callBody(B, Own, Own.Code, Arguments, nullptr));
  Call->setTailCallKind(MustJump  ? CallInst::TCK_MustTail
                        : MayJump ? CallInst::TCK_Tail
                                  : CallInst::TCK_None);
  Return(resultOf(B, Own, Call));

  B.SetInsertPoint(Unaware);
  Arguments.push_back(Own.Descriptor);
  Call = B.CreateCall(Blocker, Arguments);
  Call->setCallingConv(Blocker->getCallingConv());
  Call->setAttributes(Blocker->getAttributes().removeFnAttributes(F.getContext()));
  Call->setTailCall(MayJump);
  Return(Call->getType()->isVoidTy() ? nullptr : Call);
}
