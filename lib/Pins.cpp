#include "Pins.h"

#include "DebugValues.h"
#include "Packing.h"
#include "PinSites.h"
#include "Recompute.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace lull;

namespace {

class Pinner {
public:
  Pinner(Function &F, ArrayRef<Await> Awaits, const Flow &Order, DominatorTree &Dominators,
         RuntimeBuilder &B)
      : F(F), Awaits(Awaits), Order(Order), Dominators(Dominators), B(B) {}

  PinnedBlock run(std::vector<Local> &Locals) {
    SmallVector<Local *> Fixed;
    SmallVector<Local *> Separate;
    for (Local &L : Locals) {
      if (L.Place != Placement::Pinned)
        continue;
      L.IsSeparate = L.Reason == PinReason::Dynamic || isSanitized() || isHuge(L);
      (L.IsSeparate ? Separate : Fixed).push_back(&L);
    }
    SmallVector<BasicBlock *> Handlers = findHandlers();
    if (Fixed.empty() && Separate.empty() && Handlers.empty()) {
      replaceStackMarks(false);
      return {};
    }

    Own = newVariable();
    Top = newVariable();
    setPlace(std::next(Own->getIterator()));
    B.CreateStore(B.null(), Own);
    noteTop();
    // Stands where the function's own code begins, while that code changes.
    Instruction *Start = B.CreateLoad(B.getPtrTy(), Top);
    replaceStackMarks(!Separate.empty());
    // Separate storage lies above the block, even an empty one, and is released with it.
    Sites = {&F.getEntryBlock()};
    if (Separate.empty() && !F.hasOptNone())
      Sites = choosePinSites(Fixed, Order, Dominators);
    bool HasBlock = !Fixed.empty() || !Separate.empty();
    if (HasBlock)
      pushBlock(Fixed, Start);
    for (Local *L : Separate)
      pushSeparately(*L, Start);
    if (HasBlock)
      releaseAtReturns();
    for (BasicBlock *Pad : Handlers) {
      setPlace(Pad->getFirstInsertionPt());
      B.call("unpin_to", B.getVoidTy(), B.CreateLoad(B.getPtrTy(), Top));
    }

    PromoteMemToReg({Own, Top}, Dominators);
    for (WeakTrackingVH &Read : TopReads)
      RecursivelyDeleteTriviallyDeadInstructions(Read);
    append_range(Locals, DebugHolders);
    return std::move(Block);
  }

private:
  bool isSanitized() const { return F.hasFnAttribute(Attribute::SanitizeAddress); }

  /// So large that the block's size could overflow its field.
  bool isHuge(const Local &L) {
    FixedBytes = SaturatingAdd(FixedBytes, L.Size, 2 * L.Alignment.value());
    return FixedBytes > abi::pin::largest;
  }

  void setPlace(BasicBlock::iterator Place) {
    B.SetInsertPoint(Place->getParent(), Place);
    B.SetCurrentDebugLocation(Place->getDebugLoc());
  }

  AllocaInst *newVariable() {
    return new AllocaInst(B.getPtrTy(), F.getDataLayout().getAllocaAddrSpace(), "pins",
                          F.getEntryBlock().begin());
  }

  Value *topPin() { return B.load(B.task(), abi::task::pins); }

  /// Remembers the function's own top, for its handlers.
  Instruction *noteTop(Value *Known = nullptr) {
    if (!Known)
      TopReads.emplace_back(Known = topPin());
    return B.CreateStore(Known, Top);
  }

  /// The landing pads at which an exception from an await may end, so that the function carries on.
  SmallVector<BasicBlock *> findHandlers() const {
    SmallSetVector<BasicBlock *, 4> Pads;
    for (const Await &A : Awaits)
      if (auto *Invoke = dyn_cast<InvokeInst>(A.Call))
        if (Invoke->getLandingPadInst()->getNumClauses() > 0 &&
            !isa<UnreachableInst>(Invoke->getUnwindDest()->getTerminator()))
          Pads.insert(Invoke->getUnwindDest());
    return SmallVector<BasicBlock *>(Pads.getArrayRef());
  }

  void pushBlock(ArrayRef<Local *> Fixed, Instruction *Start) {
    SmallVector<PackedItem> Items;
    Align Strictest(abi::grain);
    for (Local *L : Fixed) {
      Items.push_back({L->Size, L->Alignment, L->Lifetime, &L->Offset});
      Strictest = std::max(Strictest, L->Alignment);
      removeLifetimeMarkers(*L->Alloca);
    }
    uint64_t Padding = Strictest.value() - abi::grain;
    Block.Size = alignTo(abi::pin::header_size + Padding + pack(Items, 0), abi::grain);
    // Without padding, the header is part of each local's offset.
    uint64_t Skipped = Padding == 0 ? abi::pin::header_size : 0;

    SmallVector<Value *, 2> Bases;
    for (BasicBlock *Site : Sites) {
      setPlace(Site->isEntryBlock() ? Start->getIterator() : Site->getFirstInsertionPt());
      Value *Depth = B.resize(B.CreateStackSave(), B.getInt32Ty());
      CallInst *Push = B.call("pin", B.getPtrTy(), {B.getInt32(Block.Size), Depth});
      Push->setName("pinned");
      Block.Pushes.push_back(Push);
      B.CreateStore(Push, Own);
      Value *Base = Push;
      if (Padding != 0)
        Base = B.CreateIntrinsic(
            Intrinsic::ptrmask, {B.getPtrTy(), B.sizeType()},
            {B.at(Push, abi::pin::header_size + Padding), B.CreateNeg(B.size(Strictest.value()))});
      Bases.push_back(Base);
      AllocaInst *Holder = holderFor(Base);
      Instruction *Ready = noteTop(Push);
      for (Local *L : Fixed)
        if (Sites.size() == 1 || any_of(L->Alloca->uses(), [&](const Use &U) {
              return Dominators.dominates(Site, blockOf(U));
            }))
          redirectVariables(*L->Alloca, Base, Skipped + L->Offset, Holder, Ready);
    }
    for (Local *L : Fixed)
      replace(*L, Skipped + L->Offset, [&](BasicBlock *User) { return Bases[siteOver(User)]; });
  }

  /// The index of the site that dominates the block, or the number of sites.
  size_t siteOver(const BasicBlock *Later) const {
    return find_if(Sites, [&](BasicBlock *Site) { return Dominators.dominates(Site, Later); }) -
           Sites.begin();
  }

  void pushSeparately(Local &L, Instruction *Start) {
    AllocaInst &Alloca = *L.Alloca;
    setPlace((Alloca.isStaticAlloca() ? Start : &Alloca)->getIterator());
    Value *Element = B.size(F.getDataLayout().getTypeAllocSize(Alloca.getAllocatedType()));
    Value *Bytes = B.CreateMul(B.CreateZExtOrTrunc(Alloca.getArraySize(), B.sizeType()), Element);
    Value *Memory = B.call(isSanitized() ? "pin_apart" : "pin_dynamic", B.getPtrTy(),
                           {Bytes, B.size(L.Alignment.value())});
    AllocaInst *Holder = holderFor(Memory);
    redirectVariables(Alloca, Memory, 0, Holder, noteTop());
    if (isSanitized() && Alloca.isStaticAlloca())
      poisonOutsideLifetime(Alloca, Bytes);
    removeLifetimeMarkers(Alloca);
    replace(L, 0, [&](BasicBlock *) { return Memory; });
  }

  void poisonOutsideLifetime(AllocaInst &Alloca, Value *Bytes) {
    for (User *U : SmallVector<User *>(Alloca.users())) {
      auto *Marker = dyn_cast<LifetimeIntrinsic>(U);
      if (!Marker)
        continue;
      bool Starts = Marker->getIntrinsicID() == Intrinsic::lifetime_start;
      setPlace(Marker->getIterator());
      B.CreateCall(B.module().getOrInsertFunction(Starts ? "__asan_unpoison_memory_region"
                                                         : "__asan_poison_memory_region",
                                                  B.getVoidTy(), B.getPtrTy(), B.sizeType()),
                   {&Alloca, Bytes});
    }
  }

  /// Without optimisation a debugger finds variables only through memory.
  AllocaInst *holderFor(Value *Address) {
    if (!F.hasOptNone() || !F.getSubprogram())
      return nullptr;
    AllocaInst *Holder = newVariable();
    B.CreateStore(Address, Holder);
    Local &L = DebugHolders.emplace_back();
    L.Alloca = Holder;
    L.Place = Placement::Movable;
    L.Size = F.getDataLayout().getPointerSize();
    L.Alignment = Holder->getAlign();
    L.Name = "(pinned storage)";
    return Holder;
  }

  void replace(Local &L, uint64_t Offset, function_ref<Value *(BasicBlock *)> BaseIn) {
    replaceInEachBlock(*L.Alloca, [&](Instruction *Before) {
      setPlace(Before->getIterator());
      return B.CreateAddrSpaceCast(B.at(BaseIn(Before->getParent()), Offset), L.Alloca->getType());
    });
    std::exchange(L.Alloca, nullptr)->eraseFromParent();
  }

  /// A saved stack pointer means nothing after a resume. With no dynamic alloca it has no use.
  void replaceStackMarks(bool IsNeeded) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<IntrinsicInst>(&I);
      Intrinsic::ID Which = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
      if (Which != Intrinsic::stacksave && Which != Intrinsic::stackrestore)
        continue;
      setPlace(I.getIterator());
      if (Which == Intrinsic::stacksave) {
        I.replaceAllUsesWith(IsNeeded ? topPin() : Constant::getNullValue(I.getType()));
      } else if (IsNeeded) {
        B.call("unpin_to", B.getVoidTy(), Call->getArgOperand(0));
        noteTop();
      }
      I.eraseFromParent();
    }
  }

  void releaseAtReturns() {
    BitVector Holding = Order.reachableFrom(Sites);
    SmallVector<BasicBlock *> Returns;
    for (BasicBlock &Exit : F) {
      if (!isa<ReturnInst>(Exit.getTerminator()) || !Holding[Order.numberOf(&Exit)])
        continue;
      Returns.push_back(&Exit);
      Instruction *Last = Exit.getTerminatingMustTailCall();
      setPlace((Last ? Last : Exit.getTerminator())->getIterator());
      Block.Pops.push_back(B.call("unpin", B.getVoidTy(), B.CreateLoad(B.getPtrTy(), Own)));
      Block.MayBeUnpushed |= siteOver(&Exit) == Sites.size();
    }
    BitVector Returning = Order.reaching(Returns);
    for (const Await &A : Awaits) {
      if (!Holding[Order.numberOf(A.Call->getParent())] || Returning[Order.numberOf(A.After)])
        continue;
      setPlace(A.After->getFirstInsertionPt());
      Block.KeepAlive.push_back(cast<Instruction>(B.CreateFreeze(B.CreateLoad(B.getPtrTy(), Own))));
    }
  }

  Function &F;
  ArrayRef<Await> Awaits;
  const Flow &Order;
  DominatorTree &Dominators;
  RuntimeBuilder &B;
  PinnedBlock Block;
  SmallVector<BasicBlock *, 2> Sites;
  uint64_t FixedBytes = 0;
  /// Variables, until they are promoted.
  AllocaInst *Own = nullptr;
  AllocaInst *Top = nullptr;
  SmallVector<WeakTrackingVH> TopReads;
  std::vector<Local> DebugHolders;
};

/// Leaves the builder at the end of a block that stops just before the call. Returns the rest.
BasicBlock *openBefore(CallInst &Call, RuntimeBuilder &B) {
  BasicBlock *Head = Call.getParent();
  BasicBlock *Rest = Head->splitBasicBlock(&Call);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  return Rest;
}

} // namespace

PinnedBlock lull::pinLocals(Function &F, std::vector<Local> &Locals, ArrayRef<Await> Awaits,
                            const Flow &Order, DominatorTree &Dominators, RuntimeBuilder &B) {
  return Pinner(F, Awaits, Order, Dominators, B).run(Locals);
}

void lull::inlinePinCalls(const PinnedBlock &Block, RuntimeBuilder &B) {
  if (Block.Size > abi::largest_small_block)
    return;
  for (CallInst *Push : Block.Pushes) {
    BasicBlock *Rest = openBefore(*Push, B);
    Value *Pin = B.takeBlock(Block.Size);
    Value *Task = B.task();
    B.store(B.load(Task, abi::task::pins), Pin, abi::pin::below);
    // The size and the depth, in one store.
    Value *Halves[] = {B.getInt64(Block.Size),
                       B.CreateZExt(Push->getArgOperand(1), B.getInt64Ty())};
    bool SizeIsHigh = B.module().getDataLayout().isBigEndian();
    B.CreateAlignedStore(
        B.CreateOr(B.CreateShl(Halves[SizeIsHigh ? 0 : 1], 32), Halves[SizeIsHigh ? 1 : 0]),
        B.at(Pin, abi::pin::size), Align(sizeof(uint32_t)));
    B.store(Pin, Task, abi::task::pins);
    B.CreateBr(Rest);
    Push->replaceAllUsesWith(Pin);
    Push->eraseFromParent();
  }

  for (CallInst *Pop : Block.Pops) {
    Value *Pin = Pop->getArgOperand(0);
    BasicBlock *Rest = openBefore(*Pop, B);
    Pop->eraseFromParent();
    BasicBlock *Slow = B.newBlock("unpin.leftovers");
    BasicBlock *Fast = B.newBlock("unpin");
    if (Block.MayBeUnpushed) {
      BasicBlock *Pushed = B.newBlock("pushed");
      B.CreateCondBr(B.CreateIsNull(Pin), Rest, Pushed);
      B.SetInsertPoint(Pushed);
    }
    Value *Task = B.task();
    B.branchRarely(B.CreateICmpNE(B.load(Task, abi::task::pins), Pin), Slow, Fast);
    B.SetInsertPoint(Fast);
    B.store(B.load(Pin, abi::pin::below), Task, abi::task::pins);
    B.giveBlock(Pin, Block.Size);
    B.CreateBr(Rest);
    B.SetInsertPoint(Slow);
    B.callRarely("unpin_with_leftovers", B.getVoidTy(), Pin);
    B.CreateBr(Rest);
  }
}
