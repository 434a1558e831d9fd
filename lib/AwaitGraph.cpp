#include "AwaitGraph.h"

#include "Marks.h"
#include "Names.h"
#include "lull/abi.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace lull;

Function *lull::calleeOf(const CallBase &Call) {
  return dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
}

bool lull::reachesOwnDefinition(const CallBase &Call) {
  const Value *Target = Call.getCalledOperand()->stripPointerCasts();
  for (; const auto *Alias = dyn_cast<GlobalAlias>(Target);
       Target = Alias->getAliasee()->stripPointerCasts())
    if (Alias->isInterposable())
      return false;
  const auto *F = dyn_cast<Function>(Target);
  return F && !F->isDeclarationForLinker() && !F->isInterposable();
}

Primitive lull::primitiveOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.isMustTailCall())
    return Primitive::None;
  return StringSwitch<Primitive>(Callee->getName())
      .Case("lull_await", Primitive::Await)
      .Case("lull_yield", Primitive::Yield)
      .Case("lull_suspend" LULL_ABI_SUFFIX, Primitive::Suspend)
      .Default(Primitive::None);
}

static bool isWaitingFunction(const Function &F) {
  return F.getName().starts_with("lull_") && StringSwitch<bool>(F.getName())
#define LULL_WAITING_FUNCTION(Name) .Case(#Name, true)
#include "lull/WaitingFunctions.def"
                                                 .Case("lull_suspend" LULL_ABI_SUFFIX, true)
                                                 .Case("lull_wait_rarely" LULL_ABI_SUFFIX, true)
                                                 .Default(false);
}

static bool isDeclaredAsync(const Function &F) {
  return F.hasFnAttribute(marks::Async) || isWaitingFunction(F);
}

static bool isAddressTaken(const GlobalValue &Target) {
  return any_of(Target.uses(), [](const Use &U) {
    if (const auto *Alias = dyn_cast<GlobalAlias>(U.getUser()))
      return isAddressTaken(*Alias);
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call ? !Call->isCallee(&U) : !isa<BlockAddress>(U.getUser());
  });
}

const AwaitGraph::Node *AwaitGraph::nodeOf(const Function *F) const {
  const auto *Found = Nodes.find(const_cast<Function *>(F));
  return Found == Nodes.end() ? nullptr : &Found->second;
}

bool AwaitGraph::suspends(const Function &F) const {
  return nodeOf(&F) && !Unlowerable.contains(&F);
}

/// Other instances of the C++ library's templates may be in a file that is lowered.
static bool isInCxxLibrary(const Function &F) {
  if (!F.getName().starts_with("_Z"))
    return false;
  std::string Name = sourceName(F);
  StringRef Arguments = StringRef(Name).split('<').second;
  return StringRef(Name).starts_with("std::") &&
         (Arguments.empty() || Arguments.starts_with("<") || Arguments.starts_with("char") ||
          Arguments.starts_with("wchar_t"));
}

/// The system's libraries are never lowered, so a wait beneath one keeps its stack either way.
static bool isInSystemLibrary(const Function &F, const TargetLibraryInfoImpl &Library) {
  static constexpr StringLiteral Prefixes[] = {"lull_",    "__cxa_",  "_Unwind_", "__assert",
                                               "__ubsan_", "__asan_", "__tsan_",  "__stack_chk_",
                                               "pthread_", "__isoc"};
  static constexpr StringLiteral Names[] = {
      "abort", "exit", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__dynamic_cast"};
  LibFunc Known{};
  return Library.getLibFunc(F, Known) || is_contained(Names, F.getName()) ||
         any_of(Prefixes, [&](StringRef Prefix) { return F.getName().starts_with(Prefix); }) ||
         isInCxxLibrary(F);
}

bool AwaitGraph::isHarmless(const CallBase &Call, const Function *Callee) const {
  if (Call.hasFnAttr(Attribute::NoCallback) || Call.onlyReadsMemory() ||
      Call.onlyAccessesInaccessibleMemOrArgMem())
    return true;
  if (!Callee || !Callee->isDeclaration())
    return false;
  auto [Entry, IsNew] = InSystemLibrary.try_emplace(Callee);
  if (IsNew)
    Entry->second = isInSystemLibrary(*Callee, Library);
  return Entry->second;
}

std::optional<AwaitReason> AwaitGraph::reasonFor(const CallBase &Call) const {
  const Function *Callee = calleeOf(Call);
  if (Call.isInlineAsm() || (Callee && Callee->isIntrinsic()) ||
      Call.hasFnAttr(Attribute::ReturnsTwice))
    return std::nullopt;
  if (Callee && suspends(*Callee))
    return isWaitingFunction(*Callee) ? AwaitReason::RuntimeFunction : AwaitReason::CalleeAwaits;
  // A mark cannot make a definition suspend.
  if (reachesOwnDefinition(Call) &&
      !(Callee->hasFnAttribute(marks::Lowered) && Callee->hasFnAttribute(marks::Async)))
    return std::nullopt;
  if (Callee && isWaitingFunction(*Callee))
    return AwaitReason::RuntimeFunction;
  if (Call.hasFnAttr(marks::Async) || (Callee && Callee->hasFnAttribute(marks::Async)))
    return AwaitReason::Marked;

  std::optional<AwaitReason> Reason;
  if (Call.hasFnAttr(marks::Indirect) ||
      (!Callee && Call.getFunction()->hasFnAttribute(marks::Async)))
    Reason = AwaitReason::IndirectInMarkedFunction;
  else if (!Callee && AsyncTypes.contains(Call.getFunctionType()))
    Reason = AwaitReason::TypeOfAsyncFunction;
  else if (AllCalls)
    Reason = AwaitReason::AllCalls;
  return Reason && !isHarmless(Call, Callee) ? Reason : std::nullopt;
}

AwaitGraph::AwaitGraph(Module &M, const Options &Opts, DenseSet<const Function *> Unlowerable)
    : AllCalls(Opts.AllCalls), Library(Triple(M.getTargetTriple())),
      Unlowerable(std::move(Unlowerable)) {
  DenseMap<const Function *, SmallVector<CallBase *, 2>> CallsOf;
  DenseMap<FunctionType *, SmallVector<CallBase *, 2>> IndirectCallsOf;
  // One queue for each certainty. The surest is drained first, so a function gets its best cause.
  std::array<std::vector<CallBase *>, 3> Queues;
  auto Enqueue = [&](ArrayRef<CallBase *> Calls, Certainty Sureness) {
    append_range(Queues[size_t(Sureness)], Calls);
  };

  for (Function &F : M)
    if (isDeclaredAsync(F) && isAddressTaken(F))
      AsyncTypes.insert(F.getFunctionType());
  for (Function &F : M) {
    if (F.hasFnAttribute(marks::Lowered))
      continue;
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      const Function *Callee = calleeOf(*Call);
      if (!Callee)
        IndirectCallsOf[Call->getFunctionType()].push_back(Call);
      else if (!Callee->isDeclaration())
        CallsOf[Callee].push_back(Call);
      if (std::optional<AwaitReason> Reason = reasonFor(*Call))
        Enqueue(Call, *Reason <= AwaitReason::Marked     ? Certainty::Proven
                      : *Reason == AwaitReason::AllCalls ? Certainty::Possible
                                                         : Certainty::Likely);
    }
  }

  for (Certainty Sureness : {Certainty::Proven, Certainty::Likely, Certainty::Possible}) {
    std::vector<CallBase *> &Queue = Queues[size_t(Sureness)];
    for (size_t Next = 0; Next != Queue.size();) {
      CallBase *Call = Queue[Next++];
      Function *F = Call->getFunction();
      std::optional<AwaitReason> Reason = nodeOf(F) ? std::nullopt : reasonFor(*Call);
      if (!Reason)
        continue;
      Nodes.insert({F, {Call, *Reason, Sureness}});
      if (!suspends(*F))
        continue;
      Enqueue(CallsOf[F], Sureness);
      if (isAddressTaken(*F) && AsyncTypes.insert(F->getFunctionType()).second)
        Enqueue(IndirectCallsOf[F->getFunctionType()], std::max(Sureness, Certainty::Likely));
    }
  }
}

SmallVector<const AwaitGraph::Node *> AwaitGraph::causeChain(const Function &F) const {
  // Enough for a person to read, and it keeps a report on every function linear.
  constexpr size_t LongestChain = 24;
  SmallVector<const Node *> Chain;
  for (const Node *Step = nodeOf(&F); Step && Chain.size() < LongestChain;) {
    if (is_contained(Chain, Step))
      break;
    Chain.push_back(Step);
    Step = Step->Reason == AwaitReason::CalleeAwaits ? nodeOf(calleeOf(*Step->Cause)) : nullptr;
  }
  return Chain;
}
