#include "DebugValues.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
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
  for (Metadata *List : Wrapped->getAllArgListUsers())
    for (DbgVariableRecord *Record : cast<DIArgList>(List)->getAllDbgVariableRecordUsers())
      Records.insert(Record);
  return SmallVector<DbgVariableRecord *>(Records.getArrayRef());
}

namespace {

using Records = SmallVector<DbgVariableRecord *, 2>;

DebugVariable wholeVariable(const DbgVariableRecord &Record) {
  return {Record.getVariable(), std::nullopt, Record.getDebugLoc().getInlinedAt()};
}

/// Each variable's records, in the order of the code.
MapVector<DebugVariable, Records> recordsByVariable(Function &F) {
  MapVector<DebugVariable, Records> Found;
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      Found[wholeVariable(Record)].push_back(&Record);
  return Found;
}

bool overlap(const DbgVariableRecord &Left, const DbgVariableRecord &Right) {
  return Left.getExpression()->fragmentsOverlap(Right.getExpression());
}

/// False for an assignment whose store was optimised away.
bool saysInMemory(DbgVariableRecord &Record) {
  return Record.isDbgDeclare() || (Record.isDbgAssign() && !Record.isKillAddress() &&
                                   !at::getAssignmentInsts(&Record).empty());
}

/// Puts a value record in front of a declaration or an assignment.
void addValueRecord(DbgVariableRecord &Record) {
  bool IsAssign = Record.isDbgAssign();
  Value *Address = IsAssign ? Record.getAddress() : Record.getVariableLocationOp(0);
  DIExpression *Expression = Record.getExpression();
  if (IsAssign) {
    SmallVector<uint64_t> Operations(Record.getAddressExpression()->getElements());
    if (auto Part = Record.getFragment())
      Operations.append({dwarf::DW_OP_LLVM_fragment, Part->OffsetInBits, Part->SizeInBits});
    Expression = DIExpression::get(Record.getContext(), Operations);
  }
  if (!Address || !saysInMemory(Record))
    Address = PoisonValue::get(PointerType::getUnqual(Record.getContext()));
  DbgVariableRecord::createDbgVariableRecord(Address, Record.getVariable(),
                                             DIExpression::append(Expression, dwarf::DW_OP_deref),
                                             Record.getDebugLoc(), Record);
}

/// The record that holds at some point, for one part of one variable.
struct Known {
  /// Null if none does.
  DbgVariableRecord *Record = nullptr;
  bool IsReached = false;

  /// Returns whether this changed.
  bool meet(Known Other) {
    if (!Other.IsReached)
      return false;
    if (!IsReached) {
      *this = Other;
      return true;
    }
    bool Agree =
        !Record || (Other.Record && Record->getExpression() == Other.Record->getExpression() &&
                    Record->getRawLocation() == Other.Record->getRawLocation());
    if (!Agree)
      Record = nullptr;
    return !Agree;
  }
};

/// What holds at the top of each block for the part of a variable that `Part` describes.
DenseMap<const BasicBlock *, Known> propagate(Function &F, const DbgVariableRecord &Part,
                                              const Records &All) {
  SmallDenseMap<const BasicBlock *, DbgVariableRecord *> Last;
  for (DbgVariableRecord *Record : All)
    if (overlap(*Record, Part))
      Last[Record->getParent()] =
          Record->isDbgValue() && Record->getFragment() == Part.getFragment() ? Record : nullptr;

  DenseMap<const BasicBlock *, Known> AtTop{{&F.getEntryBlock(), {nullptr, true}}};
  for (SmallVector<const BasicBlock *> Pending{&F.getEntryBlock()}; !Pending.empty();) {
    const BasicBlock *Block = Pending.pop_back_val();
    Known AtEnd = AtTop[Block];
    if (auto Found = Last.find(Block); Found != Last.end())
      AtEnd.Record = Found->second;
    for (const BasicBlock *Next : successors(Block))
      if (AtTop[Next].meet(AtEnd))
        Pending.push_back(Next);
  }
  return AtTop;
}

} // namespace

void lull::anchorDeclarations(Function &F) {
  Records Loose;
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (Record.isDbgDeclare() && isa_and_nonnull<Argument, Instruction>(Record.getAddress()) &&
          !isa<AllocaInst>(Record.getAddress()))
        Loose.push_back(&Record);
  for (DbgVariableRecord *Record : Loose) {
    if (!F.hasOptNone()) {
      addValueRecord(*Record);
      Record->eraseFromParent();
    } else if (auto *Address = dyn_cast<Argument>(Record->getAddress())) {
      IRBuilder<> B(&F.front(), F.front().begin());
      B.SetCurrentDebugLocation({});
      AllocaInst *Holder = B.CreateAlloca(Address->getType());
      B.CreateStore(Address, Holder);
      Record->replaceVariableLocationOp(Address, Holder);
      Record->setExpression(
          DIExpression::prepend(Record->getExpression(), DIExpression::DerefBefore));
    }
  }
}

void lull::useValueRecords(Function &F, ArrayRef<AllocaInst *> Allocas) {
  if (!F.getSubprogram() || F.hasOptNone() || Allocas.empty())
    return;
  MapVector<DebugVariable, Records> ByVariable = recordsByVariable(F);
  SmallSetVector<DbgVariableRecord *, 16> Replaced;
  for (AllocaInst *Alloca : Allocas) {
    Records Homes(at::getDVRAssignmentMarkers(Alloca));
    append_range(Homes, findDVRDeclares(Alloca));
    for (DbgVariableRecord *Home : Homes) {
      Records Others = ByVariable.lookup(wholeVariable(*Home));
      erase_if(Others, [&](auto *Record) { return Record == Home || !overlap(*Record, *Home); });
      // Otherwise the memory is right only in the parts, and from the points, that stores give.
      bool IsAlwaysRight = all_of(Others, [](auto *Record) { return saysInMemory(*Record); });
      if (Replaced.insert(Home) && IsAlwaysRight)
        addValueRecord(*Home);
      for (DbgVariableRecord *Record : Others)
        if (Record->isDbgAssign() && !is_contained(Homes, Record) && Replaced.insert(Record) &&
            !IsAlwaysRight)
          addValueRecord(*Record);
    }
  }
  for (DbgVariableRecord *Record : Replaced)
    Record->eraseFromParent();
}

static bool isInMemory(DbgVariableRecord &Record) {
  const DIExpression *Expression = Record.getExpression();
  return Record.isDbgDeclare() || (Expression->isComplex() && !Expression->isImplicit());
}

static bool comesTooEarly(DbgVariableRecord &Record, Instruction *Ready) {
  if (Record.getParent() != Ready->getParent())
    return Record.getParent()->isEntryBlock();
  return !Ready->comesBefore(Record.getInstruction());
}

void lull::redirectVariables(AllocaInst &Old, Value *Base, uint64_t Offset, AllocaInst *Holder,
                             Instruction *Ready) {
  SmallVector<uint64_t> AddOffset;
  DIExpression::appendOffset(AddOffset, int64_t(Offset));
  for (DbgVariableRecord *Record : debugRecordsOf(Old)) {
    if (!is_contained(Record->location_ops(), &Old))
      continue;
    DIExpression *Expression = Record->getExpression();
    bool IsInMemory = isInMemory(*Record);
    if (Holder && Record->isDbgDeclare()) {
      Expression = DIExpression::prepend(Expression, DIExpression::DerefBefore, int64_t(Offset));
      Record->replaceVariableLocationOp(&Old, Holder);
    } else {
      for (unsigned Index = 0; Index != Record->getNumVariableLocationOps(); ++Index)
        if (Record->getVariableLocationOp(Index) == &Old && Offset != 0)
          Expression = DIExpression::appendOpsToArg(Expression, AddOffset, Index, !IsInMemory);
      Record->replaceVariableLocationOp(&Old, Base);
    }
    Record->setExpression(Expression);
    if (Record->isDbgDeclare() || (IsInMemory && comesTooEarly(*Record, Ready))) {
      Record->removeFromParent();
      Ready->getParent()->insertDbgRecordAfter(Record, Ready);
    }
  }
}

void lull::readFromMemory(DbgVariableRecord &Record, Value *Base, uint64_t Offset) {
  if (Record.hasArgList() || !Record.isDbgValue())
    return;
  const DataLayout &DL = Record.getFunction()->getDataLayout();
  Value *Old = Record.getVariableLocationOp(0);
  uint64_t Size = DL.getTypeStoreSize(Old->getType()).getKnownMinValue();
  SmallVector<uint64_t> Operations;
  DIExpression::appendOffset(Operations, int64_t(Offset));
  if (!Record.getExpression()->isComplex() || Size == DL.getPointerSize())
    Operations.push_back(dwarf::DW_OP_deref);
  else if (Size < DL.getPointerSize())
    Operations.append({dwarf::DW_OP_deref_size, Size});
  else
    return;
  Record.setExpression(DIExpression::prependOpcodes(Record.getExpression(), Operations));
  Record.replaceVariableLocationOp(Old, Base);
}

void lull::restateVariables(Function &F, ArrayRef<BasicBlock *> Blocks,
                            function_ref<bool(Value *)> Survives) {
  // Bounds the work and the records, which could otherwise number variables times blocks.
  constexpr size_t MostParts = 256;
  size_t Parts = 0;
  auto IsWorthRestating = [&](DbgVariableRecord *Record) {
    return Record && Record->isDbgValue() && !Record->isKillLocation() &&
           all_of(Record->location_ops(),
                  [&](Value *V) { return isa<Constant>(V) || Survives(V); });
  };
  for (const auto &[Variable, All] : recordsByVariable(F)) {
    SmallDenseSet<DebugVariable> Done;
    for (DbgVariableRecord *Part : All) {
      if (!IsWorthRestating(Part) || !Done.insert(DebugVariable(Part)).second)
        continue;
      if (++Parts > MostParts)
        return;
      DenseMap<const BasicBlock *, Known> AtTop = propagate(F, *Part, All);
      for (BasicBlock *Block : Blocks)
        if (DbgVariableRecord *Record = AtTop.lookup(Block).Record; IsWorthRestating(Record))
          Block->insertDbgRecordBefore(Record->clone(), Block->getFirstInsertionPt());
    }
  }
}

void lull::hoistArgumentRecords(BasicBlock &From, BasicBlock &To) {
  Records Found;
  SmallDenseSet<DebugVariable> Seen;
  for (Instruction &I : From) {
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (Seen.insert(DebugVariable(&Record)).second && Record.isDbgValue() &&
          !Record.hasArgList() && isa_and_nonnull<Argument>(Record.getValue()) &&
          Record.getVariable()->isParameter())
        Found.push_back(&Record);
    if (I.getDebugLoc() && I.getDebugLoc().getLine() != 0)
      break;
  }
  for (DbgVariableRecord *Record : reverse(Found)) {
    Record->removeFromParent();
    To.insertDbgRecordBefore(Record, To.begin());
  }
}

/// If the address in a one-operand location is spilled, the back end takes the variable for the
/// word at that address. It does not when the expression names the operand twice.
static void guardAgainstSpills(DbgVariableRecord &Record) {
  if (!Record.isDbgValue() || Record.hasArgList() || !isInMemory(Record) ||
      !isa_and_nonnull<Instruction, Argument>(Record.getValue()) ||
      isa<AllocaInst>(Record.getValue()))
    return;
  SmallVector<uint64_t> Operations{dwarf::DW_OP_LLVM_arg, 0, dwarf::DW_OP_LLVM_arg, 0,
                                   dwarf::DW_OP_and};
  append_range(Operations, Record.getExpression()->getElements());
  Record.setRawLocation(
      DIArgList::get(Record.getContext(), ValueAsMetadata::get(Record.getValue())));
  Record.setExpression(DIExpression::get(Record.getContext(), Operations));
}

void lull::finishLocations(Function &F, BasicBlock *Start) {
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
      guardAgainstSpills(Record);
    }
  }
}
