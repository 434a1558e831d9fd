// The text form of the options, as in `lull<strict;calls=all>`.
#include "lull/Passes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace lull;

namespace {

struct Switch {
  StringLiteral Text;
  bool Options::*Field;
};

constexpr Switch Switches[] = {{"strict", &Options::Strict},
                               {"calls=all", &Options::AllCalls},
                               {"context=call", &Options::ContextByCall},
                               {"verify", &Options::Verify}};

constexpr std::pair<StringLiteral, Options::FormChoice> Forms[] = {
    {"form=general", Options::FormChoice::General},
    {"form=specialised", Options::FormChoice::Specialised}};

constexpr StringLiteral FrameLimit = "frame-limit=";

bool apply(StringRef Parameter, Options &Opts) {
  for (const Switch &S : Switches) {
    if (Parameter == S.Text) {
      Opts.*S.Field = true;
      return true;
    }
  }
  for (auto [Text, Form] : Forms) {
    if (Parameter == Text) {
      Opts.Form = Form;
      return true;
    }
  }
  return Parameter.consume_front(FrameLimit) && to_integer(Parameter, Opts.FrameLimit, 10);
}

} // namespace

Expected<Options> lull::parseOptions(StringRef Parameters, Options Base) {
  for (StringRef Parameter : split(Parameters, ';'))
    if (!Parameter.empty() && !apply(Parameter, Base))
      return createStringError("lull: unknown parameter '" + Parameter +
                               "'; the parameters are strict, calls=all, context=call, verify, "
                               "form=general, form=specialised and frame-limit=BYTES");
  return Base;
}

std::string lull::printOptions(const Options &Opts) {
  SmallVector<std::string> Parts;
  for (const Switch &S : Switches)
    if (Opts.*S.Field)
      Parts.emplace_back(S.Text);
  for (auto [Text, Form] : Forms)
    if (Opts.Form == Form)
      Parts.emplace_back(Text);
  if (Opts.FrameLimit != 0)
    Parts.push_back(FrameLimit.str() + utostr(Opts.FrameLimit));
  return join(Parts, ";");
}
