#include "Obstacles.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace lull;

StringRef lull::whyUnsavable(Type *T, const DataLayout &DL) {
  if (T->isScalableTy())
    return "a scalable vector";
  if (T->isPointerTy() && DL.isNonIntegralPointerType(T))
    return "a non-integral pointer";
  if (!T->isVoidTy() && (!T->isSized() || T->isX86_AMXTy() || T->isTargetExtTy()))
    return "a value that cannot be stored";
  for (Type *Part : T->subtypes())
    if (StringRef Why = whyUnsavable(Part, DL); !Why.empty())
      return Why;
  return {};
}

/// The first await point that the list started here can reach before its `va_end`.
static const Instruction *awaitAfter(const Instruction &Start, const Value *List,
                                     const AwaitGraph &Graph) {
  SmallPtrSet<const BasicBlock *, 16> Seen;
  for (SmallVector<const Instruction *> Pending{Start.getNextNode()}; !Pending.empty();) {
    for (const Instruction *I = Pending.pop_back_val(); I; I = I->getNextNode()) {
      if (const auto *End = dyn_cast<VAEndInst>(I);
          End && getUnderlyingObject(End->getArgList()) == List)
        break;
      if (const auto *Call = dyn_cast<CallBase>(I); Call && Graph.reasonFor(*Call))
        return Call;
      if (I->isTerminator())
        for (const BasicBlock *Next : successors(I))
          if (Seen.insert(Next).second)
            Pending.push_back(&Next->front());
    }
  }
  return nullptr;
}

/// Variable arguments lie in the native frames of the function and of its caller.
static std::optional<Obstacle> findVariadicObstacle(const Function &F, const AwaitGraph &Graph) {
  SmallPtrSet<const BasicBlock *, 16> AfterAwait;
  SmallVector<const BasicBlock *> Pending;
  SmallVector<const VAStartInst *> Starts;
  constexpr StringLiteral LateStart = "calls va_start after an await";
  for (const BasicBlock &Block : F) {
    bool HasAwaited = false;
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      if (Call->isMustTailCall())
        return Obstacle{Call, "forwards its variable arguments"};
      if (isa<VAStartInst, VACopyInst>(Call))
        if (const Instruction *Await =
                awaitAfter(I, getUnderlyingObject(Call->getArgOperand(0)), Graph))
          return Obstacle{Await, "holds a va_list across an await"};
      if (const auto *Start = dyn_cast<VAStartInst>(Call)) {
        if (HasAwaited)
          return Obstacle{Start, LateStart};
        Starts.push_back(Start);
      }
      HasAwaited |= Graph.reasonFor(*Call).has_value();
    }
    if (HasAwaited)
      append_range(Pending, successors(&Block));
  }
  while (!Pending.empty())
    if (const BasicBlock *Block = Pending.pop_back_val(); AfterAwait.insert(Block).second)
      append_range(Pending, successors(Block));
  for (const VAStartInst *Start : Starts)
    if (AfterAwait.contains(Start->getParent()))
      return Obstacle{Start, LateStart};
  return std::nullopt;
}

static bool hasStackBoundParameter(AttributeList Attributes) {
  return Attributes.hasAttrSomewhere(Attribute::InAlloca) ||
         Attributes.hasAttrSomewhere(Attribute::Preallocated) ||
         Attributes.hasAttrSomewhere(Attribute::SwiftError);
}

static std::optional<Obstacle> findCallObstacle(const CallBase &Call, const AwaitGraph &Graph) {
  if (Call.hasFnAttr(Attribute::ReturnsTwice) || Call.getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
    return Obstacle{&Call, "calls setjmp, or another function that returns twice"};
  if (Call.getIntrinsicID() == Intrinsic::localescape)
    return Obstacle{&Call, "shares its locals through llvm.localescape"};
  if (hasStackBoundParameter(Call.getAttributes()))
    return Obstacle{&Call, "passes an inalloca, preallocated or swifterror argument"};
  if (!Graph.reasonFor(Call))
    return std::nullopt;

  if (!whyUnsavable(Call.getType(), Call.getDataLayout()).empty())
    return Obstacle{&Call, "awaits a result of a type that no frame can hold", true};
  const Function *Callee = calleeOf(Call);
  bool GivesStatus = Call.getType()->isIntegerTy(32) || Call.getType()->isVoidTy();
  if (Callee && Callee->getName() == "lull_await" &&
      !(GivesStatus && Call.arg_size() == 1 && Call.getArgOperand(0)->getType()->isPointerTy()))
    return Obstacle{&Call, "calls lull_await with a type other than i32 (ptr)", true};
  if (Callee && Callee->getName() == "lull_yield" && !(GivesStatus && Call.arg_empty()))
    return Obstacle{&Call, "calls lull_yield with a type other than i32 ()", true};
  return std::nullopt;
}

std::optional<Obstacle> lull::findObstacle(const Function &F, const AwaitGraph &Graph) {
  const Instruction *Await = Graph.nodeOf(&F)->Cause;
  if (F.hasGC())
    return Obstacle{Await, "has a gc strategy, whose roots a frame would hide", true};
  if (F.hasPersonalityFn() && isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
    return Obstacle{Await, "handles exceptions with funclets", true};
  if (!whyUnsavable(F.getReturnType(), F.getDataLayout()).empty())
    return Obstacle{Await, "returns a type that no frame can hold", true};
  if (F.isPresplitCoroutine())
    return Obstacle{Await, "is an llvm.coro coroutine that has not been split"};
  if (F.hasFnAttribute(Attribute::Naked))
    return Obstacle{Await, "is naked"};
  if (hasStackBoundParameter(F.getAttributes()))
    return Obstacle{Await, "has an inalloca, preallocated or swifterror parameter"};
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (std::optional<Obstacle> Found = findCallObstacle(*Call, Graph))
        return Found;
  return F.isVarArg() ? findVariadicObstacle(F, Graph) : std::nullopt;
}
