#include "DebugScopes.h"

#include "Flow.h"
#include "Names.h"
#include "Recompute.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

/// An argument that leaves the entry block is spilled there by an instruction
/// that has no location, and the prologue would end at that.
static void passArgumentsThroughMemory(Function &F) {
  SmallVector<Argument *> Moved;
  SmallVector<Type *> Types;
  for (Argument &Parameter : F.args()) {
    if (any_of(Parameter.uses(), [](Use &U) { return !lull::blockOf(U)->isEntryBlock(); }) &&
        !Parameter.isSwiftError() && !Parameter.getType()->isScalableTy()) {
      Moved.push_back(&Parameter);
      Types.push_back(Parameter.getType());
    }
  }
  if (Moved.empty())
    return;
  // One alloca for all, since the back end would merge a separate one with its argument.
  auto *Layout = StructType::get(F.getContext(), Types);
  IRBuilder<> B(&F.front(), F.front().begin());
  Value *Memory = B.CreateAlloca(Layout, nullptr, "arguments");
  for (auto [Index, Parameter] : enumerate(Moved)) {
    lull::replaceInEachBlock(*Parameter, [&, Index = Index, Old = Parameter](Instruction *Before) {
      if (Before->getParent()->isEntryBlock())
        return static_cast<Value *>(Old);
      IRBuilder<> There(Before);
      return static_cast<Value *>(
          There.CreateLoad(Old->getType(), There.CreateStructGEP(Layout, Memory, Index)));
    });
    B.CreateStore(Parameter, B.CreateStructGEP(Layout, Memory, Index));
  }
}

void lull::hidePrologue(Function &F) {
  DISubprogram *Subprogram = F.getSubprogram();
  if (!Subprogram || !F.hasOptNone())
    return;
  passArgumentsThroughMemory(F);
  for (Instruction &I : F.front())
    if (!I.getDebugLoc() && !isa<AllocaInst>(I))
      I.setDebugLoc(DILocation::get(F.getContext(), 0, 0, Subprogram));
}

bool lull::needsCopyForDebugger(const Function &F) {
  // x86-64 has six registers for arguments, and the frame takes one.
  constexpr size_t MostInRegisters = 5;
  return F.getSubprogram() &&
         (F.arg_size() > MostInRegisters || F.getAttributes().hasAttrSomewhere(Attribute::ByVal));
}

/// A symbol that shares no mangled name with the function, and that a profiler shows as it is.
static std::string symbolBeside(const Function &F, StringRef Suffix) {
  return lull::sourceName(*F.getSubprogram()) + Suffix.str();
}

void lull::passNameToBody(Function &Entry, Function &Body) {
  // Assembly may name a function that is listed in `llvm.used`.
  auto IsListed = [](User *U) {
    return isa<ConstantArray>(U) &&
           any_of(U->users(), [](User *List) { return List->getName().starts_with("llvm."); });
  };
  if (!Body.getSubprogram() || !Entry.hasLocalLinkage() || Entry.hasComdat() ||
      any_of(Entry.users(), IsListed))
    return;
  Body.takeName(&Entry);
  Entry.setName(symbolBeside(Body, ".entry"));
}

/// Cloning shares types, but the length of a variable-length array is one of the original's locals.
static Metadata *withCopiedLengths(Metadata *Part, const ValueToValueMapTy &Copies) {
  if (isa_and_nonnull<DILocalVariable>(Part))
    return Copies.getMappedMD(Part).value_or(Part);
  auto *Composite = dyn_cast_or_null<DICompositeType>(Part);
  bool IsArray = Composite && Composite->getTag() == dwarf::DW_TAG_array_type;
  if (!IsArray && !isa_and_nonnull<DIDerivedType, DISubrange, MDTuple>(Part))
    return Part;
  auto *Node = cast<MDNode>(Part);
  if (Node->isDistinct())
    return Part;
  TempMDNode Copy = Node->clone();
  for (unsigned Index = 0; Index != Node->getNumOperands(); ++Index)
    Copy->replaceOperandWith(Index, withCopiedLengths(Node->getOperand(Index), Copies));
  return MDNode::replaceWithUniqued(std::move(Copy));
}

static void mendArrayLengths(Function &Resume, const ValueToValueMapTy &Copies) {
  SmallPtrSet<DILocalVariable *, 16> Done;
  for (Instruction &I : instructions(Resume)) {
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      DILocalVariable *Variable = Record.getVariable();
      // A callee that was inlined shares its variables with every other copy.
      if (Record.getDebugLoc().getInlinedAt() || !Done.insert(Variable).second)
        continue;
      constexpr unsigned TypeOperand = 3;
      Variable->replaceOperandWith(TypeOperand, withCopiedLengths(Variable->getRawType(), Copies));
    }
  }
}

void lull::describeAsResumeCopy(Function &Resume, const ValueToValueMapTy &Copies) {
  DISubprogram *Subprogram = Resume.getSubprogram();
  if (!Subprogram)
    return;
  mendArrayLengths(Resume, Copies);
  Resume.setName(symbolBeside(Resume, ".resume"));
  // No class declares it, so it moves out to the namespace and takes the classes' names along.
  std::string Name = (Subprogram->getName() + ".resume").str();
  DIScope *Scope = Subprogram->getScope();
  for (; isa_and_nonnull<DIType, DILocalScope>(Scope); Scope = Scope->getScope())
    if (!Scope->getName().empty())
      Name.insert(0, (Scope->getName() + "::").str());
  // DISubprogram has no setters for these two.
  constexpr unsigned ScopeOperand = 1;
  constexpr unsigned NameOperand = 2;
  Subprogram->replaceOperandWith(ScopeOperand, Scope);
  Subprogram->replaceOperandWith(NameOperand, MDString::get(Resume.getContext(), Name));
  Subprogram->replaceLinkageName(nullptr);
  Subprogram->replaceDeclaration(nullptr);
}
