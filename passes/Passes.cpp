// The pass classes, their names, and their places in the default pipelines.
#include "lull/Passes.h"

#include "Printers.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace lull;

namespace {

enum class Job : uint8_t { PrepareAndLower, Prepare, Lower, Verify, Print, Draw };

constexpr std::pair<StringLiteral, Job> Names[] = {
    {"lull", Job::PrepareAndLower}, {"lull-prepare", Job::Prepare}, {"lull-lower", Job::Lower},
    {"verify<lull>", Job::Verify},  {"print<lull>", Job::Print},    {"dot-lull", Job::Draw}};

/// Set when the pipeline names `verify<lull>`, which wherever it stands applies to every lowering.
using VerifyRequest = std::shared_ptr<bool>;

class LullPass : public PassInfoMixin<LullPass> {
public:
  LullPass(Job Task, Options Opts, VerifyRequest Verify)
      : Task(Task), Opts(Opts), Verify(std::move(Verify)) {}

  static StringRef name() { return "LullPass"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) const {
    Options Chosen = Opts;
    Chosen.Verify |= *Verify;
    bool Changed = false;
    if (Task == Job::PrepareAndLower || Task == Job::Prepare)
      Changed |= prepareAwaits(M, Chosen);
    if (Task == Job::PrepareAndLower || Task == Job::Lower)
      Changed |= lowerAwaits(M, Chosen);
    if (Task >= Job::Verify)
      inspect(*CloneModule(M), Chosen);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)> /*ClassToName*/) const {
    Out << Names[size_t(Task)].first;
    if (std::string Parameters = printOptions(Opts); !Parameters.empty() && takesParameters(Task))
      Out << '<' << Parameters << '>';
  }

  static bool takesParameters(Job Task) { return Task != Job::Verify && Task != Job::Print; }

private:
  /// Planning changes the module, so this takes a copy.
  void inspect(Module &Copy, const Options &Chosen) const {
    prepareAwaits(Copy, Chosen);
    ModulePlan Plan = planModule(Copy, Chosen);
    if (Task == Job::Print)
      printPlan(Plan, outs());
    else if (Task == Job::Draw)
      drawPlan(Plan, outs());
  }

  Job Task;
  Options Opts;
  VerifyRequest Verify;
};

bool parsePass(StringRef Text, ModulePassManager &Passes, const Options &Defaults,
               const VerifyRequest &Verify) {
  for (auto [Name, Task] : Names) {
    StringRef Parameters = Text;
    if (!Parameters.consume_front(Name) ||
        !(Parameters.empty() || (LullPass::takesParameters(Task) && Parameters.consume_front("<") &&
                                 Parameters.consume_back(">"))))
      continue;
    Expected<Options> Opts = parseOptions(Parameters, Defaults);
    if (!Opts) {
      errs() << toString(Opts.takeError()) << '\n';
      return false;
    }
    *Verify |= Task == Job::Verify;
    Passes.addPass(LullPass(Task, *Opts, Verify));
    return true;
  }
  return false;
}

} // namespace

void lull::registerPasses(PassBuilder &Builder, const Options &Defaults) {
  auto Verify = std::make_shared<bool>(false);
  Builder.registerPipelineParsingCallback(
      [=](StringRef Text, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        return parsePass(Text, Passes, Defaults, Verify);
      });
  auto Adding = [=](Job Task) {
    return [=](ModulePassManager &Passes, auto... /*Level*/) {
      Passes.addPass(LullPass(Task, Defaults, Verify));
    };
  };
  Builder.registerPipelineStartEPCallback(Adding(Job::Prepare));
  // After the vectoriser and before the sanitizers.
  Builder.registerOptimizerLastEPCallback(Adding(Job::Lower));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Adding(Job::Lower));
}
