// Registers the passes with opt, clang or lld.
#include "LLVMReleases.h"
#include "lull/Passes.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace {

class ParameterParser : public cl::parser<std::string> {
public:
  using parser::parser;

  static bool parse(cl::Option &Flag, StringRef /*Name*/, StringRef Text, std::string &Parsed) {
    Parsed = Text;
    Error Fault = lull::parseOptions(Text).takeError();
    return Fault && Flag.error(toString(std::move(Fault)));
  }
};

cl::list<std::string, bool, ParameterParser>
    Parameters("lull", cl::value_desc("parameter"),
               cl::desc("A parameter for every Lull pass, as in lull<parameter>"));

void registerWithParameters(PassBuilder &Builder) {
  lull::Options Defaults;
  for (const std::string &Parameter : Parameters)
    Defaults = cantFail(lull::parseOptions(Parameter, Defaults));
  lull::registerPasses(Builder, Defaults);
}

} // namespace

extern "C" LULL_COMPILER_API PassPluginLibraryInfo llvmGetPassPluginInfo() {
  PassPluginLibraryInfo Info{};
  Info.APIVersion = LLVM_PLUGIN_API_VERSION;
  Info.PluginName = "Lull";
  Info.PluginVersion = LULL_VERSION;
  Info.RegisterPassBuilderCallbacks = registerWithParameters;
  return Info;
}
