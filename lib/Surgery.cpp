#include "Surgery.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

void lull::moveCode(Function &From, Function &To) {
  SmallVector<BlockAddress *> Labels;
  for (BasicBlock &Block : From)
    if (BlockAddress *Label = BlockAddress::lookup(&Block))
      Labels.push_back(Label);
  To.splice(To.end(), &From);
  for (BlockAddress *Label : Labels) {
    if (BlockAddress *Moved = BlockAddress::get(&To, Label->getBasicBlock()); Moved != Label) {
      Label->replaceAllUsesWith(Moved);
      Label->destroyConstant();
    }
  }
  for (auto [Old, New] : zip_first(From.args(), To.args())) {
    New.setName(Old.getName());
    Old.replaceAllUsesWith(&New);
  }
  if (From.hasPersonalityFn())
    To.setPersonalityFn(From.getPersonalityFn());
  From.setPersonalityFn(nullptr);
  To.setSubprogram(From.getSubprogram());
  From.setSubprogram(nullptr);
  To.setMetadata(LLVMContext::MD_prof, From.getMetadata(LLVMContext::MD_prof));
}

BasicBlock *lull::prependEntryBlock(Function &F, const Twine &Name) {
  BasicBlock &Old = F.getEntryBlock();
  BasicBlock *Entry = BasicBlock::Create(F.getContext(), Name, &F, &Old);
  for (Instruction &I : make_early_inc_range(Old))
    if (isa<AllocaInst>(I))
      I.moveBefore(*Entry, Entry->end());
  return Entry;
}

void lull::tidy(Function &F) {
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (BasicBlock &Block : F)
      Changed |= ConstantFoldTerminator(&Block, /*DeleteDeadConditions=*/true);
    Changed |= EliminateUnreachableBlocks(F);
    for (BasicBlock &Block : F)
      Changed |= SimplifyInstructionsInBlock(&Block);
    for (BasicBlock &Block : make_early_inc_range(F))
      Changed |= MergeBlockIntoPredecessor(&Block);
  }
}
