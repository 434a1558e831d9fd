#include "Recompute.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace lull;

void lull::replaceInEachBlock(Value &Old, function_ref<Value *(Instruction *Before)> Make) {
  struct Group {
    Instruction *First = nullptr;
    SmallVector<Use *, 2> Uses;
  };
  SmallMapVector<BasicBlock *, Group, 4> Groups;
  for (Use &U : Old.uses()) {
    BasicBlock *Block = blockOf(U);
    auto *User =
        isa<PHINode>(U.getUser()) ? Block->getTerminator() : cast<Instruction>(U.getUser());
    Group &Found = Groups[Block];
    if (!Found.First || User->comesBefore(Found.First))
      Found.First = User;
    Found.Uses.push_back(&U);
  }
  for (auto &[Block, Found] : Groups) {
    Value *New = Make(Found.First);
    for (Use *U : Found.Uses)
      U->set(New);
  }
}

static bool isCheap(const Instruction &I) {
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return Address->hasAllConstantIndices();
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
  return Intrinsic && Intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address;
}

void lull::recomputeCheapValues(Flow &Order) {
  // Backwards, so that a copy's operand is considered after the copy has lengthened its life.
  for (BasicBlock *Block : reverse(Order.blocks())) {
    for (Instruction &I : make_early_inc_range(reverse(*Block))) {
      // A local that is pinned needs its storage only from its first use.
      if (!isCheap(I) ||
          !(isa<AllocaInst>(I.stripInBoundsConstantOffsets()) || Order.mayCrossAwait(I)))
        continue;
      replaceInEachBlock(I, [&](Instruction *Before) {
        if (Before->getParent() == Block)
          return &I;
        Instruction *Copy = I.clone();
        Copy->insertInto(Before->getParent(), Before->getIterator());
        Copy->setDebugLoc(Before->getDebugLoc());
        return Copy;
      });
      if (I.use_empty()) {
        salvageDebugInfo(I);
        I.eraseFromParent();
      }
    }
  }
}
