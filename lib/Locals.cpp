#include "Locals.h"

#include "DebugValues.h"
#include "Names.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace lull;

namespace {

/// Anything larger is pinned rather than copied.
constexpr uint64_t LargestMovableLocal = 128;
constexpr uint64_t FrameAlignment = 16;

/// What a function does with a local's address and with everything derived from it.
struct AddressUses {
  const Instruction *PassedToAwait = nullptr;
  const Instruction *Escape = nullptr;
  /// A derived address that is live across an await.
  const Instruction *Live = nullptr;
  /// The function itself puts the address in memory. The optimiser may do that once for several
  /// lifetimes, so the markers no longer bound its use.
  bool IsStored = false;
  bool BeforeAwait = false;
  bool AfterAwait = false;
  bool HasIndirectMarker = false;
  SmallVector<Instruction *, 2> Markers;
};

class AddressWalker {
public:
  AddressWalker(AllocaInst &Alloca, Flow &Order) : Alloca(Alloca), Order(Order) {}

  AddressUses run() {
    for (Pending.push_back(&Alloca); !Pending.empty();)
      for (Use &U : Pending.pop_back_val()->uses())
        visit(U, *cast<Instruction>(U.getUser()));
    return std::move(Found);
  }

private:
  void derive(Instruction &I) {
    if (I.getType()->isVoidTy() || !Seen.insert(&I).second)
      return;
    Pending.push_back(&I);
    if (!Found.Live && Order.mayCrossAwait(I))
      Found.Live = &I;
  }

  void escape(Instruction &I) {
    if (!Found.Escape)
      Found.Escape = &I;
  }

  void visitCall(Use &U, CallBase &Call) {
    bool IsArgument = Call.isArgOperand(&U);
    if (IsArgument && Call.isByValArgument(Call.getArgOperandNo(&U)))
      return;
    if (Order.isAwait(Call)) {
      Found.PassedToAwait = &Call;
      Found.AfterAwait = true;
    }
    if (IsArgument && U->getType()->isPointerTy() && Call.doesNotCapture(Call.getArgOperandNo(&U)))
      return;
    escape(Call);
    // A call that writes nothing can be hoisted out of the local's lifetime, with its result.
    if (Call.onlyReadsMemory())
      derive(Call);
  }

  void visit(Use &U, Instruction &User) {
    if (isa<LifetimeIntrinsic>(User)) {
      Found.Markers.push_back(&User);
      Found.HasIndirectMarker |= U.get() != &Alloca;
      return;
    }
    if (isa<GetElementPtrInst, CastInst, PHINode, SelectInst, FreezeInst, BinaryOperator,
            InsertValueInst, ExtractValueInst, InsertElementInst, ExtractElementInst,
            ShuffleVectorInst>(User)) {
      derive(User);
      // As a number, the address can leave traces that do not derive from it.
      if (!isa<CastInst>(User) || User.getType()->isPtrOrPtrVectorTy())
        return;
      escape(User);
    }
    Found.BeforeAwait |= Order.precedesAwait(User.getParent());
    Found.AfterAwait |= Order.followsAwait(User.getParent());
    if (auto *Call = dyn_cast<CallBase>(&User))
      return visitCall(U, *Call);
    if (isa<LoadInst, CastInst, ICmpInst, VAArgInst, ReturnInst, SwitchInst, BranchInst>(User))
      return;
    unsigned AddressOperand = isa<StoreInst>(User) ? 1 : 0;
    if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(User) &&
        U.getOperandNo() == AddressOperand)
      return;
    escape(User);
    Found.IsStored = true;
  }

  AllocaInst &Alloca;
  Flow &Order;
  AddressUses Found;
  SmallVector<Instruction *> Pending;
  SmallPtrSet<Instruction *, 8> Seen;
};

struct Lifetime {
  Span Extent;
  bool HoldsAwait = true;
};

bool isStart(const Instruction *Marker) {
  return cast<IntrinsicInst>(Marker)->getIntrinsicID() == Intrinsic::lifetime_start;
}

class LocalPlacer {
public:
  LocalPlacer(Function &F, Flow &Order) : F(F), Order(Order) {
    unsigned Count = 0;
    for (Instruction &I : instructions(F))
      if (isa<LifetimeIntrinsic>(I))
        MarkerPlaces[&I] = ++Count;
  }

  std::optional<Local> place(AllocaInst &Alloca) {
    Local L;
    L.Alloca = &Alloca;
    L.Alignment = Alloca.getAlign();
    L.Witness = Alloca.getDebugLoc();
    if (!Alloca.isStaticAlloca())
      return L;

    AddressUses Uses = AddressWalker(Alloca, Order).run();
    Lifetime Life = lifetimeOf(Uses);
    // A debugger may read any variable of an unoptimised function, and a sanitizer's checks rely
    // on the markers.
    bool IsWatched = isSanitized() && !Uses.Markers.empty();
    bool ContentsSurvive =
        Life.HoldsAwait &&
        (F.hasOptNone() || IsWatched || (Uses.BeforeAwait && (Uses.AfterAwait || Uses.Escape)));
    bool StoredAddressSurvives = Uses.IsStored && Uses.BeforeAwait && Uses.AfterAwait;
    if (!ContentsSurvive && !StoredAddressSurvives && !Uses.Live && !Uses.PassedToAwait) {
      if (Life.HoldsAwait)
        for (Instruction *Marker : Uses.Markers)
          Marker->eraseFromParent();
      if (Life.HoldsAwait && Uses.BeforeAwait)
        Disturbed.push_back(&Alloca);
      return std::nullopt;
    }

    L.Size = Alloca.getAllocationSize(F.getDataLayout())
                 .value_or(TypeSize::getFixed(0))
                 .getKnownMinValue();
    L.Lifetime = Life.Extent;
    auto Pin = [&](PinReason Reason, const Instruction *Witness) {
      L.Reason = Reason;
      L.Witness = Witness->getDebugLoc();
      return L;
    };
    if (Uses.HasIndirectMarker)
      for (Instruction *Marker : Uses.Markers)
        Marker->eraseFromParent();
    if (Uses.PassedToAwait)
      return Pin(PinReason::PassedToAwait, Uses.PassedToAwait);
    if (Uses.Escape && (Uses.BeforeAwait || Uses.Live))
      return Pin(PinReason::Escapes, Uses.Escape);
    if (Uses.Live)
      return Pin(PinReason::AddressIsLive, Uses.Live);
    if (L.Size > LargestMovableLocal || L.Alignment.value() > FrameAlignment)
      return Pin(PinReason::TooLarge, &Alloca);
    if (isSanitized() && !isAllocaPromotable(&Alloca))
      return Pin(PinReason::Sanitized, &Alloca);
    L.Place = Placement::Movable;
    return L;
  }

  /// The allocas whose variables move, or stay in scope while a resume loses their contents.
  SmallVector<AllocaInst *> Disturbed;

private:
  bool isSanitized() const { return F.hasFnAttribute(Attribute::SanitizeAddress); }

  /// Walks from each start to the ends that it reaches.
  Lifetime lifetimeOf(const AddressUses &Uses) {
    if (Uses.HasIndirectMarker || none_of(Uses.Markers, isStart))
      return {};
    SmallDenseMap<const BasicBlock *, SmallVector<unsigned, 1>> Ends;
    SmallVector<std::pair<const BasicBlock *, unsigned>> Pending;
    for (const Instruction *Marker : Uses.Markers) {
      if (isStart(Marker))
        Pending.emplace_back(Marker->getParent(), MarkerPlaces[Marker]);
      else
        Ends[Marker->getParent()].push_back(MarkerPlaces[Marker]);
    }

    Lifetime Life{{Span().Last, Span().First}, false};
    SmallPtrSet<const BasicBlock *, 16> Entered;
    for (unsigned Steps = 0; !Pending.empty();) {
      if (!Order.afford(++Steps))
        return {};
      auto [Block, From] = Pending.pop_back_val();
      unsigned To = ~0U;
      for (unsigned End : Ends.lookup(Block))
        if (End > From)
          To = std::min(To, End);
      Life.Extent.First = std::min(Life.Extent.First, {Order.numberOf(Block), From});
      Life.Extent.Last = std::max(Life.Extent.Last, {Order.numberOf(Block), To});
      if (To != ~0U)
        continue;
      Life.HoldsAwait |= Order.endsInAwait(Block);
      for (const BasicBlock *Next : successors(Block))
        if (Entered.insert(Next).second)
          Pending.emplace_back(Next, 0);
    }
    return Life;
  }

  Function &F;
  Flow &Order;
  DenseMap<const Instruction *, unsigned> MarkerPlaces;
};

} // namespace

std::vector<Local> lull::placeLocals(Function &F, Flow &Order) {
  SmallVector<AllocaInst *> Allocas;
  for (Instruction &I : instructions(F))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      Allocas.push_back(Alloca);

  LocalPlacer Placer(F, Order);
  std::vector<Local> Locals;
  for (AllocaInst *Alloca : Allocas) {
    if (std::optional<Local> L = Placer.place(*Alloca)) {
      L->Name = valueName(*Alloca);
      L->Variable = variableOf(*Alloca);
      Locals.push_back(std::move(*L));
      Placer.Disturbed.push_back(Alloca);
    }
  }
  useValueRecords(F, Placer.Disturbed);
  return Locals;
}

void lull::removeLifetimeMarkers(AllocaInst &Alloca) {
  for (User *U : make_early_inc_range(Alloca.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
      Marker->eraseFromParent();
}
