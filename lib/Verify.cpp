#include "Verify.h"

#include "Names.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace lull;

LocalOverlaps::LocalOverlaps(Function &F, ArrayRef<Local> Locals) {
  SmallVector<const AllocaInst *> Allocas;
  for (const Local &L : Locals)
    Allocas.push_back(L.Alloca);
  StackLifetime Lifetimes(F, Allocas, StackLifetime::LivenessType::May);
  Lifetimes.run();
  for (size_t First = 0; First != Allocas.size(); ++First)
    for (size_t Second = 0; Second != First; ++Second)
      if (Lifetimes.getLiveRange(Allocas[First]).overlaps(Lifetimes.getLiveRange(Allocas[Second])))
        Pairs.emplace_back(First, Second);
}

namespace {

struct Bytes {
  uint64_t Begin;
  uint64_t End;
  bool meets(Bytes Other) const { return Begin < Other.End && Other.Begin < End; }
};

Bytes bytesOf(const Local &L) { return {L.Offset, L.Offset + L.Size}; }

class Verifier {
public:
  explicit Verifier(const FunctionPlan &Plan) : Plan(Plan), F(*Plan.F) {
    for (Argument &Parameter : F.args())
      number(Parameter);
    for (Instruction &I : instructions(F))
      if (!isa<AllocaInst>(I) && !I.use_empty())
        number(I);
    Saved.resize(Values.size());
    for (const SavedValue &V : Plan.Layout.Values)
      Saved[Numbers.lookup(V.Value)] = &V;
  }

  std::string run() {
    solveLiveness();
    for (auto [Index, A] : enumerate(Plan.States))
      checkAwait(Index, A);
    checkHomes();
    for (const SavedValue &V : Plan.Layout.Values) {
      if (bytesOf(V).End > Plan.Layout.Size)
        fail(*V.Value, "lies outside the frame");
      if (isStackAddress(*V.Value))
        fail(*V.Value, "is a stack address");
    }
    return Fault;
  }

private:
  void number(Value &V) {
    Numbers[&V] = Values.size();
    Values.push_back(&V);
  }

  void fail(Value &V, const Twine &What) {
    if (Fault.empty())
      Fault = ("'" + valueName(V) + "' " + What).str();
  }

  void set(BitVector &Live, const Value *V, bool IsLive) const {
    if (auto Found = Numbers.find(V); Found != Numbers.end())
      Live[Found->second] = IsLive;
  }

  Bytes bytesOf(const SavedValue &V) const {
    return {V.Offset, V.Offset + F.getDataLayout().getTypeStoreSize(V.Value->getType())};
  }

  BitVector liveAtEnd(BasicBlock &Block) {
    BitVector Live(Values.size());
    for (BasicBlock *Next : successors(&Block)) {
      Live |= LiveAtStart[Next];
      for (PHINode &Phi : Next->phis())
        set(Live, Phi.getIncomingValueForBlock(&Block), true);
    }
    return Live;
  }

  /// Calls `Visit` with each instruction and what is live after it. Returns what is live before
  /// all.
  BitVector walkBack(BasicBlock &Block,
                     function_ref<void(Instruction &, const BitVector &)> Visit) {
    BitVector Live = liveAtEnd(Block);
    for (Instruction &I : reverse(Block)) {
      Visit(I, Live);
      set(Live, &I, false);
      if (!isa<PHINode>(I))
        for (Value *Operand : I.operands())
          set(Live, Operand, true);
    }
    return Live;
  }

  void solveLiveness() {
    for (bool Changed = true; std::exchange(Changed, false);) {
      for (BasicBlock *Block : post_order(&F)) {
        BitVector Live = walkBack(*Block, [](Instruction &, const BitVector &) {});
        Changed |= Live != LiveAtStart[Block];
        LiveAtStart[Block] = std::move(Live);
      }
    }
  }

  void checkAwait(unsigned Index, const Await &A) {
    BitVector Live = liveAtEnd(*A.Call->getParent());
    set(Live, A.Call, false);
    SmallVector<const SavedValue *> Held;
    for (unsigned Number : Live.set_bits()) {
      const SavedValue *V = Saved[Number];
      if (!V || (V->Slot != SavedValue::AtHome && !is_contained(V->Awaits, Index)))
        return fail(*Values[Number], "is live across an await but is not saved");
      Held.push_back(V);
    }
    sort(Held, [](const SavedValue *Left, const SavedValue *Right) {
      return Left->Offset < Right->Offset;
    });
    for (size_t Next = 1; Next < Held.size(); ++Next)
      if (bytesOf(*Held[Next - 1]).meets(bytesOf(*Held[Next])))
        fail(*Held[Next]->Value, "shares bytes with '" + valueName(*Held[Next - 1]->Value) + "'");
  }

  /// Writing a home must spare everything that is at home and alive. Saving writes every slot.
  void checkHomes() {
    SmallVector<const Local *> Movable;
    SmallVector<const AllocaInst *> Allocas;
    for (const Local &L : Plan.Locals) {
      if (L.Place == Placement::Movable) {
        Movable.push_back(&L);
        Allocas.push_back(L.Alloca);
      }
    }
    StackLifetime Lifetimes(F, Allocas, StackLifetime::LivenessType::May);
    Lifetimes.run();

    auto IsAtHome = [&](unsigned Number) {
      return Saved[Number] && Saved[Number]->Slot == SavedValue::AtHome;
    };
    auto CheckWrite = [&](Value &Writer, Bytes Written, const BitVector &Live) {
      for (const Slot &S : Plan.Layout.Slots)
        if (Written.meets({S.Offset, S.Offset + F.getDataLayout().getTypeStoreSize(S.Type)}))
          fail(Writer, "shares bytes with a slot");
      for (unsigned Number : Live.set_bits())
        if (Values[Number] != &Writer && IsAtHome(Number) && Written.meets(bytesOf(*Saved[Number])))
          fail(Writer, "shares bytes with '" + valueName(*Values[Number]) + "'");
    };
    for (BasicBlock &Block : F) {
      BitVector AtStart = walkBack(Block, [&](Instruction &I, const BitVector &Live) {
        for (const Local *L : Movable)
          if (is_contained(I.operands(), L->Alloca))
            CheckWrite(*L->Alloca, ::bytesOf(*L), Live);
        auto Found = Numbers.find(&I);
        if (Found == Numbers.end() || !IsAtHome(Found->second))
          return;
        Bytes Written = bytesOf(*Saved[Found->second]);
        CheckWrite(I, Written, Live);
        for (const Local *L : Movable)
          if (Written.meets(::bytesOf(*L)) && Lifetimes.isAliveAfter(L->Alloca, &I))
            fail(I, "shares bytes with '" + L->Name + "'");
      });
      if (Block.isEntryBlock())
        for (unsigned Number : AtStart.set_bits())
          if (IsAtHome(Number))
            CheckWrite(*Values[Number], bytesOf(*Saved[Number]), AtStart);
    }
  }

  bool isStackAddress(Value &V) {
    for (SmallVector<Value *> Pending{&V}; !Pending.empty();) {
      auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
      if (!I || !Traced.insert(I).second)
        continue;
      if (isa<AllocaInst>(I))
        return true;
      if (isa<GetElementPtrInst, CastInst, PHINode, SelectInst, FreezeInst, InsertValueInst,
              ExtractValueInst, InsertElementInst, ExtractElementInst, ShuffleVectorInst>(I))
        append_range(Pending, I->operand_values());
    }
    return false;
  }

  const FunctionPlan &Plan;
  Function &F;
  std::vector<Value *> Values;
  DenseMap<const Value *, unsigned> Numbers;
  std::vector<const SavedValue *> Saved;
  DenseMap<const BasicBlock *, BitVector> LiveAtStart;
  SmallPtrSet<const Value *, 32> Traced;
  std::string Fault;
};

} // namespace

std::string lull::findLayoutFault(const FunctionPlan &Plan, const LocalOverlaps &Overlaps) {
  for (auto [First, Second] : Overlaps.pairs()) {
    const Local &A = Plan.Locals[First];
    const Local &B = Plan.Locals[Second];
    if (A.Place == B.Place && !A.IsSeparate && !B.IsSeparate && bytesOf(A).meets(bytesOf(B)))
      return "'" + A.Name + "' shares bytes with '" + B.Name + "'";
  }
  return Verifier(Plan).run();
}
