#include "Entries.h"

#include "Attributes.h"
#include "DebugValues.h"
#include "Marks.h"
#include "Surgery.h"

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

static void emitReturn(RuntimeBuilder &B, Value *Result) {
  if (Result && !Result->getType()->isVoidTy())
    B.CreateRet(Result);
  else
    B.CreateRetVoid();
}

static bool mayJumpFrom(const Function &F) {
  return !F.isVarArg() && !F.getAttributes().hasAttrSomewhere(Attribute::ByVal);
}

/// Ends the current block with the check, which leads an aware caller to `Aware`.
static void emitCheck(Function &F, Constant &Self, const Body &Own, ArrayRef<Value *> Arguments,
                      BasicBlock *Aware, Thunks &Shared, RuntimeBuilder &B) {
  // One subtraction compares the word and clears it. If it differs, the runtime overwrites it.
  Value *Word = B.at(B.thread(), abi::thread::callee);
  Value *Announced = B.CreateLoad(B.sizeType(), Word);
  Value *Difference = B.CreateSub(Announced, B.resize(&Self, B.sizeType()));
  B.CreateStore(Difference, Word);
  BasicBlock *Unaware = B.newBlock("unaware");
  B.branchRarely(B.CreateIsNotNull(Difference), Unaware, Aware);

  B.SetInsertPoint(Unaware);
  if (!F.isDSOLocal() && &Self != &F)
    B.store(&Self, B.thread(), abi::thread::missed_entry);
  CallInst *Call = Shared.emitBlockingCall(Own, Arguments);
  Call->setTailCall(mayJumpFrom(F));
  emitReturn(B, Call);
}

static void buildSeparateEntry(Function &F, const Body &Own, bool MustJump, Thunks &Shared,
                               RuntimeBuilder &B) {
  for (Attribute::AttrKind Guard :
       {Attribute::StackProtect, Attribute::StackProtectReq, Attribute::StackProtectStrong})
    F.removeFnAttr(Guard);
  F.removeFnAttr("disable-tail-calls");
  // So that it is not padded for alignment.
  if (!F.hasOptNone() && !F.hasFnAttribute(Attribute::OptimizeForDebugging))
    F.addFnAttr(Attribute::OptimizeForSize);

  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  B.SetCurrentDebugLocation(describeEntry(F, Own.Code->getSubprogram()));
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  if (F.isVarArg()) {
    AllocaInst *List = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), ListSize));
    List->setAlignment(Align(abi::grain));
    B.CreateIntrinsic(Intrinsic::vastart, List->getType(), List);
    Arguments.push_back(List);
  }
  BasicBlock *Aware = B.newBlock("aware");
  emitCheck(F, *ownAddress(F), Own, Arguments, Aware, Shared, B);

  B.SetInsertPoint(Aware);
  auto *Call = cast<CallInst>(callBody(B, Own, Own.Code, Arguments, nullptr));
  Call->setTailCall(mayJumpFrom(F));
  if (MustJump)
    Call->setTailCallKind(CallInst::TCK_MustTail);
  emitReturn(B, resultOf(B, Own, Call));
}

static void moveCodeIntoEntry(Function &F, const Body &Own, Thunks &Shared, RuntimeBuilder &B) {
  moveCode(*Own.Code, F);
  BasicBlock *Aware = &F.getEntryBlock();
  B.SetInsertPoint(prependEntryBlock(F, "check"));
  B.SetCurrentDebugLocation({});
  Constant *Self = ownAddress(F);
  emitCheck(F, *Self, Own, SmallVector<Value *>(make_pointer_range(F.args())), Aware, Shared, B);
  if (Own.Frame == FramePassing::None)
    hoistArgumentRecords(*Aware, F.front());
  Own.Code->replaceAllUsesWith(Self);
  Own.Code->eraseFromParent();
}

void lull::buildEntry(Function &F, const Body &Own, bool MustJump, Thunks &Shared,
                      RuntimeBuilder &B) {
  F.setAttributes(keepTrueAttributes(F.getContext(), F.getAttributes(), F.arg_size()));
  F.addFnAttr(marks::Async);
  // A caller that is lowered at link time must still see a call.
  F.addFnAttr(Attribute::NoInline);
  if (Own.StaysInEntry)
    moveCodeIntoEntry(F, Own, Shared, B);
  else
    buildSeparateEntry(F, Own, MustJump, Shared, B);
}
