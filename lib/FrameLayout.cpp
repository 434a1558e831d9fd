#include "FrameLayout.h"

#include "Packing.h"
#include "lull/abi.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace lull;

Align lull::savedAlignment(Type *T, const DataLayout &DL) {
  return std::min(DL.getABITypeAlign(T), Align(sizeof(uint64_t)));
}

namespace {

struct Candidate {
  Value *V;
  Span Lifetime;
  /// Estimates how often it is defined or used.
  uint64_t Weight;
};

uint64_t weightOf(const BasicBlock *Block, const LoopInfo &Loops) {
  constexpr unsigned DeepestCounted = 6;
  if (isa<UnreachableInst>(Block->getTerminator()))
    return 1;
  return uint64_t{4} << (3 * std::min(Loops.getLoopDepth(Block), DeepestCounted));
}

/// The values whose span holds an await, the most used first.
std::vector<Candidate> findCandidates(Function &F, const Flow &Order, const LoopInfo &Loops) {
  std::vector<Candidate> Candidates;
  auto Consider = [&](Value &V, const BasicBlock *Definition) {
    bool Leaves = any_of(V.uses(), [&](const Use &U) {
      return isa<PHINode>(U.getUser()) || blockOf(U) != Definition;
    });
    if (!Leaves)
      return;
    Span Lifetime = Order.spanOf(V);
    if (!Order.holdsAwait(Lifetime))
      return;
    uint64_t Weight = weightOf(Definition, Loops);
    for (const Use &U : V.uses())
      Weight += weightOf(blockOf(U), Loops);
    Candidates.push_back({&V, Lifetime, Weight});
  };
  for (Argument &Parameter : F.args())
    Consider(Parameter, &F.getEntryBlock());
  for (Instruction &I : instructions(F))
    if (!isa<AllocaInst>(I))
      Consider(I, I.getParent());
  stable_sort(Candidates, [](const Candidate &Left, const Candidate &Right) {
    return Left.Weight > Right.Weight;
  });
  return Candidates;
}

/// Colours values with slots. Integers and pointers share slots; other types only with their like.
class SlotAssigner {
public:
  SlotAssigner(std::vector<Slot> &Slots, const DataLayout &DL, size_t AwaitCount, SlotLimits Limits)
      : Slots(Slots), DL(DL), AwaitCount(AwaitCount), Limits(Limits) {}

  unsigned assign(Value &V, ArrayRef<unsigned> Awaits, bool Must) {
    unsigned Chosen = findFree(V, Awaits);
    if (Chosen == SavedValue::AtHome) {
      unsigned &Count = isWord(V.getType()) ? WordSlots : OtherSlots;
      constexpr uint64_t LargestRegister = 64;
      if (!Must && (Count >= (isWord(V.getType()) ? Limits.Words : Limits.Others) ||
                    !V.getType()->isSized() ||
                    DL.getTypeAllocSize(V.getType()).getKnownMinValue() > LargestRegister))
        return Chosen;
      ++Count;
      Chosen = Slots.size();
      Slots.push_back({V.getType()});
      Busy.emplace_back(AwaitCount);
    }
    if (bitsOf(V.getType()) > bitsOf(Slots[Chosen].Type))
      Slots[Chosen].Type = V.getType();
    for (unsigned Index : Awaits)
      Busy[Chosen].set(Index);
    return SlotOf[&V] = Chosen;
  }

private:
  uint64_t bitsOf(Type *T) const { return DL.getTypeSizeInBits(T).getKnownMinValue(); }

  bool isWord(Type *T) const {
    return T->isIntegerTy() ? bitsOf(T) <= DL.getPointerSizeInBits()
                            : T->isPointerTy() && T->getPointerAddressSpace() == 0;
  }

  unsigned findFree(Value &V, ArrayRef<unsigned> Awaits) const {
    // Values that meet in a phi are best kept in one register.
    SmallSetVector<unsigned, 16> Choices;
    auto Prefer = [&](const Value *Related) {
      if (auto Found = SlotOf.find(Related); Found != SlotOf.end())
        Choices.insert(Found->second);
    };
    if (auto *Phi = dyn_cast<PHINode>(&V))
      for_each(Phi->incoming_values(), Prefer);
    for (const User *U : V.users())
      if (isa<PHINode>(U))
        Prefer(U);
    for (bool Exactly : {true, false})
      for (unsigned Index = 0; Index != Slots.size(); ++Index)
        if (Exactly ? Slots[Index].Type == V.getType()
                    : isWord(Slots[Index].Type) && isWord(V.getType()) &&
                          (Limits.MixesWidths || bitsOf(Slots[Index].Type) == bitsOf(V.getType())))
          Choices.insert(Index);
    for (unsigned Choice : Choices)
      if (none_of(Awaits, [&](unsigned Index) { return Busy[Choice][Index]; }))
        return Choice;
    return SavedValue::AtHome;
  }

  std::vector<Slot> &Slots;
  const DataLayout &DL;
  size_t AwaitCount;
  SlotLimits Limits;
  unsigned WordSlots = 0;
  unsigned OtherSlots = 0;
  /// By slot, the awaits at which it holds a value.
  std::vector<BitVector> Busy;
  DenseMap<const Value *, unsigned> SlotOf;
};

} // namespace

FrameLayout lull::layOutFrame(Function &F, Flow &Order, const LoopInfo &Loops,
                              std::vector<Local> &Locals, size_t AwaitCount, SlotLimits Limits,
                              uint64_t HeaderSize) {
  const DataLayout &DL = F.getDataLayout();
  FrameLayout Layout;
  SlotAssigner Assigner(Layout.Slots, DL, AwaitCount, Limits);
  std::vector<Span> Lifetimes;
  for (const Candidate &C : findCandidates(F, Order, Loops)) {
    // There is no one place after an `asm goto` at which to store its output.
    bool NeedsSlot = isa<CallBrInst>(C.V);
    std::optional<SmallVector<unsigned>> Crossed = Order.awaitsCrossed(*C.V, NeedsSlot);
    if (Crossed && Crossed->empty())
      continue;
    SavedValue &Saved = Layout.Values.emplace_back();
    Saved.Value = C.V;
    Lifetimes.push_back(C.Lifetime);
    if (Crossed)
      Saved.Slot = Assigner.assign(*C.V, *Crossed, NeedsSlot);
    if (Crossed && Saved.Slot != SavedValue::AtHome)
      Saved.Awaits = std::move(*Crossed);
  }

  std::vector<PackedItem> Items;
  auto Add = [&](Type *T, Span Lifetime, uint64_t &Offset) {
    Items.push_back({DL.getTypeStoreSize(T), savedAlignment(T, DL), Lifetime, &Offset});
  };
  for (Slot &S : Layout.Slots)
    Add(S.Type, {}, S.Offset);
  for (auto [Saved, Lifetime] : zip(Layout.Values, Lifetimes))
    if (Saved.Slot == SavedValue::AtHome)
      Add(Saved.Value->getType(), Lifetime, Saved.Offset);
  for (Local &L : Locals)
    if (L.Place == Placement::Movable)
      Items.push_back({L.Size, L.Alignment, L.Lifetime, &L.Offset});
  Layout.HasHomes = Items.size() > Layout.Slots.size();
  Layout.Size = alignTo(pack(Items, HeaderSize), abi::grain);
  for (SavedValue &Saved : Layout.Values)
    if (Saved.Slot != SavedValue::AtHome)
      Saved.Offset = Layout.Slots[Saved.Slot].Offset;
  return Layout;
}
