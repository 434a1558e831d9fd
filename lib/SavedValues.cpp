#include "SavedValues.h"

#include "DebugValues.h"
#include "Recompute.h"

#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace lull;

namespace {

class Reconnector {
public:
  Reconnector(const FunctionPlan &Plan, const ResumePaths &Paths, RuntimeBuilder &B)
      : Plan(Plan), Paths(Paths), B(B), DL(B.module().getDataLayout()) {
    if (Function *Code = Paths.Start->getParent(); Code->getSubprogram())
      SoleRecords = findSoleRecords(*Code);
  }

  void throughSlot(const SavedValue &Saved) {
    Value &V = *Saved.Value;
    BasicBlock *Definition = definitionOf(V);
    Value *Restored = restoredAs(Saved.Slot, V.getType());
    SSAUpdater Updater;
    Updater.Initialize(V.getType(), V.getName());
    Updater.AddAvailableValue(Definition, &V);
    for (unsigned State : Saved.Awaits) {
      Updater.AddAvailableValue(Paths.Resumes[State], Restored);
      if (State < Paths.Raises.size())
        Updater.AddAvailableValue(Paths.Raises[State], Restored);
    }
    for (Use *U : SmallVector<Use *>(make_pointer_range(V.uses())))
      if (blockOf(*U) != Definition)
        Updater.RewriteUse(*U);

    // Bounds the debug records, which could otherwise number variables times awaits.
    constexpr size_t MostRestated = 64;
    SmallVector<DbgVariableRecord *> Records = debugRecordsOf(V);
    for (DbgVariableRecord *Record : ArrayRef(Records).take_front(MostRestated))
      if (SoleRecords.contains(Record))
        for (unsigned State : Saved.Awaits)
          restate(*Record, V, *Restored, *Paths.Resumes[State]);
    for (DbgVariableRecord *Record : Records)
      if (Value *There = Updater.FindValueForBlock(Record->getParent());
          There && is_contained(Record->location_ops(), &V))
        Record->replaceVariableLocationOp(&V, There);
  }

  void throughHome(const SavedValue &Saved) {
    Value &V = *Saved.Value;
    BasicBlock *Definition = definitionOf(V);
    Align Alignment = savedAlignment(V.getType(), DL);
    SmallDenseMap<BasicBlock *, Value *> AtEnd{{Definition, &V}};
    BasicBlock *OwnLoop = Plan.QuietLoops.lookup(Definition);
    replaceInEachBlock(V, [&](Instruction *Before) {
      BasicBlock *Block = Before->getParent();
      if (BasicBlock *Header = Plan.QuietLoops.lookup(Block)) {
        if (Header == OwnLoop)
          return &V;
        if (BasicBlock *Entry = Plan.LoopEntries.lookup(Header))
          Before = (Block = Entry)->getTerminator();
      }
      if (Value *Known = findInStraightLine(AtEnd, Block, Before))
        return Known;
      B.SetInsertPoint(Before);
      return AtEnd[Block] = B.CreateAlignedLoad(V.getType(), B.at(Paths.Home, Saved.Offset),
                                                Alignment, V.getName() + ".reloaded");
    });

    auto *I = dyn_cast<Instruction>(&V);
    BasicBlock::iterator After = I ? *I->getInsertionPointAfterDef() : Definition->begin();
    B.SetInsertPoint(After->getParent(), After);
    B.SetCurrentDebugLocation(I ? I->getDebugLoc() : DebugLoc());
    B.CreateAlignedStore(&V, B.at(Paths.Home, Saved.Offset), Alignment);
  }

private:
  BasicBlock *definitionOf(Value &V) const {
    auto *I = dyn_cast<Instruction>(&V);
    return I ? I->getParent() : Paths.Start;
  }

  Value *restoredAs(unsigned Slot, Type *T) {
    Value *&Converted = Conversions[{Slot, T}];
    if (!Converted) {
      B.SetInsertPoint(Paths.Restore->getTerminator());
      Converted = B.resize(Paths.Restored[Slot], T);
    }
    return Converted;
  }

  static void restate(const DbgVariableRecord &Record, Value &Old, Value &New, BasicBlock &Where) {
    DbgVariableRecord *Copy = Record.clone();
    Copy->replaceVariableLocationOp(&Old, &New);
    Where.insertDbgRecordBefore(Copy, Where.getTerminator()->getIterator());
  }

  /// A copy from a block that is the only way here. No resume can enter between the two.
  static Value *findInStraightLine(const SmallDenseMap<BasicBlock *, Value *> &AtEnd,
                                   BasicBlock *Block, Instruction *Before) {
    // Further back, keeping it in a register is no better than loading it.
    constexpr unsigned Furthest = 4;
    for (unsigned Steps = 0; Block && Steps != Furthest;
         ++Steps, Block = Block->getSinglePredecessor()) {
      Value *Known = AtEnd.lookup(Block);
      auto *I = dyn_cast_or_null<Instruction>(Known);
      if (Known && (Steps > 0 || !I || I == Before || I->comesBefore(Before)))
        return Known;
    }
    return nullptr;
  }

  const FunctionPlan &Plan;
  const ResumePaths &Paths;
  RuntimeBuilder &B;
  const DataLayout &DL;
  DenseMap<std::pair<unsigned, Type *>, Value *> Conversions;
  DenseSet<DbgVariableRecord *> SoleRecords;
};

} // namespace

void lull::reconnectSavedValues(const FunctionPlan &Plan, const ResumePaths &Paths,
                                RuntimeBuilder &B) {
  Reconnector Mender(Plan, Paths, B);
  for (const SavedValue &Saved : Plan.Layout.Values) {
    if (Saved.Slot == SavedValue::AtHome)
      Mender.throughHome(Saved);
    else
      Mender.throughSlot(Saved);
  }
}
