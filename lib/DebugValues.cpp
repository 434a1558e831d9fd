#include "DebugValues.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace lull;

SmallVector<DbgVariableRecord *> lull::debugRecordsOf(Value &V) {
  LocalAsMetadata *Wrapped = V.isUsedByMetadata() ? LocalAsMetadata::getIfExists(&V) : nullptr;
  if (!Wrapped)
    return {};
  SmallSetVector<DbgVariableRecord *, 4> Records;
  for (DbgVariableRecord *Record : Wrapped->getAllDbgVariableRecordUsers())
    Records.insert(Record);
  return SmallVector<DbgVariableRecord *>(Records.getArrayRef());
}

static DIExpression *withDereference(DIExpression *Address) {
  return DIExpression::append(Address, dwarf::DW_OP_deref);
}

void lull::redirectVariables(AllocaInst &Old, Value *Base, uint64_t Offset, AllocaInst *Holder,
                             Instruction *Ready) {
  SmallDenseSet<DebugVariable> Done;
  for (DbgVariableRecord *Record : debugRecordsOf(Old)) {
    if (Record->isDbgValue())
      continue;
    if (Record->isDbgAssign() && Record->getAddress() != &Old)
      continue;
    // An assignment's expression describes the value; only the whole variable's address is wanted.
    DIExpression *Address =
        Record->isDbgAssign() ? Record->getAddressExpression() : Record->getExpression();
    bool IsWhole = Record->isDbgDeclare() || !Record->getFragment();
    if (IsWhole && Done.insert(DebugVariable(Record)).second) {
      Address =
          DIExpression::prepend(Address, Holder ? DIExpression::DerefBefore : 0, int64_t(Offset));
      DILocalVariable *Variable = Record->getVariable();
      const DILocation *Place = Record->getDebugLoc();
      Ready->getParent()->insertDbgRecordAfter(
          Holder ? DbgVariableRecord::createDVRDeclare(Holder, Variable, Address, Place)
                 : DbgVariableRecord::createDbgVariableRecord(Base, Variable,
                                                              withDereference(Address), Place),
          Ready);
    }
    Record->eraseFromParent();
  }
}

DenseSet<DbgVariableRecord *> lull::findSoleRecords(Function &F) {
  DenseMap<std::pair<DILocalVariable *, DILocation *>, DbgVariableRecord *> OnlyRecord;
  for (Instruction &I : instructions(F)) {
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      auto [Entry, IsFirst] = OnlyRecord.try_emplace(
          {Record.getVariable(), Record.getDebugLoc().getInlinedAt()}, &Record);
      if (!IsFirst)
        Entry->second = nullptr;
    }
  }
  DenseSet<DbgVariableRecord *> Sole;
  for (auto [Variable, Record] : OnlyRecord)
    if (Record && Record->isDbgValue() && !Record->hasArgList())
      Sole.insert(Record);
  return Sole;
}

void lull::dropStaleLocations(Function &F, BasicBlock *Start) {
  if (!F.getSubprogram())
    return;
  DominatorTree Dominators(F);
  for (Instruction &I : instructions(F)) {
    auto IsStale = [&](Value *V) {
      auto *Definition = dyn_cast_or_null<Instruction>(V);
      BasicBlock *Block = Definition                     ? Definition->getParent()
                          : isa_and_nonnull<Argument>(V) ? Start
                                                         : nullptr;
      return Block && !Dominators.dominates(Block, I.getParent());
    };
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      if (any_of(Record.location_ops(), IsStale))
        Record.setKillLocation();
      if (Record.isDbgAssign() && IsStale(Record.getAddress()))
        Record.setKillAddress();
    }
  }
}
