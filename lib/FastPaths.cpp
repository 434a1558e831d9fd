#include "FastPaths.h"

#include "Marks.h"
#include "Recompute.h"
#include "Runtime.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace lull;

static constexpr char Bitcode[] =
#include "FastPaths.inc"
    ;

/// Each costs 50 to 250 bytes of code, in both copies of the function.
constexpr size_t MostPerFunction = 8;

static std::string inlineNameOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Name =
      Callee && Callee->isDeclaration() && !Call.isMustTailCall() ? Callee->getName() : "";
  return Name.consume_front("lull_") ? ("lull_inline_" + Name).str() : "";
}

/// Returns null if they are for another architecture.
static std::unique_ptr<Module> loadFastPaths(Module &M, const Options &Opts) {
  std::unique_ptr<Module> Paths = cantFail(parseBitcodeFile(
      MemoryBufferRef({Bitcode, sizeof Bitcode - 1}, "fast paths"), M.getContext()));
  if (Triple(Paths->getTargetTriple()).getArch() != Triple(M.getTargetTriple()).getArch() ||
      Paths->getDataLayout().getPointerSize() != M.getDataLayout().getPointerSize())
    return nullptr;
  Paths->setTargetTriple(M.getTargetTriple());
  Paths->setDataLayout(M.getDataLayout());
  for (NamedMDNode &Flags : make_early_inc_range(Paths->named_metadata()))
    Flags.eraseFromParent();

  RuntimeBuilder B(*Paths, Opts);
  for (Function &F : *Paths) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Address = dyn_cast<IntrinsicInst>(&I);
      if (!Address || Address->getIntrinsicID() != Intrinsic::threadlocal_address)
        continue;
      // As everywhere else in lowered code, it is found afresh at each use.
      replaceInEachBlock(I, [&](Instruction *Before) {
        B.SetInsertPoint(Before);
        return B.thread();
      });
      I.eraseFromParent();
    }
  }
  return Paths;
}

bool lull::inlineFastPaths(Module &M, ArrayRef<Function *> Callers, const Options &Opts) {
  auto CallsRuntime = [](const Instruction &I) {
    return isa<CallBase>(I) && !inlineNameOf(cast<CallBase>(I)).empty();
  };
  if (none_of(Callers, [&](Function *F) { return any_of(instructions(*F), CallsRuntime); }))
    return false;
  std::unique_ptr<Module> Paths = loadFastPaths(M, Opts);
  if (!Paths)
    return false;

  SmallVector<std::pair<CallBase *, std::string>> Sites;
  for (Function *F : Callers) {
    size_t Limit = Sites.size() + MostPerFunction;
    for (Instruction &I : instructions(*F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Path = Call ? Paths->getFunction(inlineNameOf(*Call)) : nullptr;
      if (Path && Path->getFunctionType() == Call->getFunctionType() && Sites.size() < Limit) {
        Sites.emplace_back(Call, Path->getName());
        M.getOrInsertFunction(Path->getName(), Path->getFunctionType());
      }
    }
  }
  if (Sites.empty() || Linker::linkModules(M, std::move(Paths), Linker::LinkOnlyNeeded))
    return false;

  for (const auto &[Call, Name] : Sites) {
    Attribute Source =
        Attribute::get(M.getContext(), marks::SourceName, Call->getCalledFunction()->getName());
    Call->setCalledFunction(M.getFunction(Name));
    InlineFunctionInfo Inlined;
    InlineFunction(*Call, Inlined);
    for (CallBase *Part : Inlined.InlinedCallSites)
      Part->addFnAttr(Source);
  }
  for (const auto &[Call, Name] : Sites)
    if (Function *Path = M.getFunction(Name))
      Path->eraseFromParent();
  return true;
}
