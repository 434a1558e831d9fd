#include "SavedValues.h"

#include "DebugValues.h"
#include "Recompute.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace lull;

namespace {

class Reconnector {
public:
  Reconnector(const FunctionPlan &Plan, const ResumePaths &Paths, RuntimeBuilder &B)
      : Plan(Plan), Paths(Paths), B(B), DL(B.module().getDataLayout()) {
    for (const SavedValue &Saved : Plan.Layout.Values)
      ++Tenants[Saved.Offset];
    for (const Local &L : Plan.Locals)
      Tenants[L.Offset] += L.Place == Placement::Movable;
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

    for (DbgVariableRecord *Record : debugRecordsOf(V))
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

    // A debugger would go on reading a shared home after another value has moved in.
    if (Tenants.lookup(Saved.Offset) == 1)
      for (DbgVariableRecord *Record : debugRecordsOf(V))
        if (Record->getParent() != Definition)
          readFromMemory(*Record, Paths.Home, Saved.Offset);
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
  /// How many values and locals have each offset in the frame.
  DenseMap<uint64_t, unsigned> Tenants;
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

void lull::restateSavedVariables(const FunctionPlan &Plan, Function &Code) {
  if (!Code.getSubprogram())
    return;
  DenseSet<Value *> InFrame;
  for (const SavedValue &Saved : Plan.Layout.Values)
    InFrame.insert(Saved.Value);
  for (const Local &L : Plan.Locals)
    InFrame.insert(L.Alloca);
  SmallSetVector<BasicBlock *, 16> Resumed;
  for (const Await &A : Plan.States)
    for (BasicBlock *Next : successors(A.Call->getParent()))
      Resumed.insert(Next);
  restateVariables(Code, Resumed.getArrayRef(), [&](Value *V) { return InFrame.contains(V); });
}
