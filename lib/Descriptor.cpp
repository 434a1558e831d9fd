#include "Descriptor.h"

#include "Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace lull;

/// Control characters would be taken for separators, or by a terminal for commands.
static void appendText(std::string &Text, StringRef Part) {
  for (char Character : Part)
    Text += static_cast<unsigned char>(Character) < ' ' ? '?' : Character;
}

static std::string describeStates(const FunctionPlan &Plan) {
  namespace separator = abi::function;
  std::string Text;
  appendText(Text, Plan.Name);
  if (!Plan.F->getSubprogram())
    return Text;
  StringRef LastFile;
  for (const Await &A : Plan.States) {
    Text += separator::before_record;
    for (const DILocation *Place = A.Call->getDebugLoc(); Place; Place = Place->getInlinedAt()) {
      if (Place->getInlinedAt())
        appendText(Text, sourceName(*Place->getScope()->getSubprogram()));
      Text += separator::between_fields;
      if (std::exchange(LastFile, Place->getFilename()) != Place->getFilename())
        appendText(Text, LastFile);
      Text += separator::between_fields + utostr(Place->getLine());
      if (Place->getInlinedAt())
        Text += separator::between_frames;
    }
  }
  return Text;
}

GlobalVariable *lull::createDescriptor(const FunctionPlan &Plan, RuntimeBuilder &B) {
  Constant *Contents =
      ConstantStruct::getAnon({B.null(), B.null(), B.getInt32(Plan.Layout.Size),
                               B.getInt32(Plan.States.size()), B.getInt32(Plan.HandlerCount),
                               ConstantDataArray::getString(B.getContext(), describeStates(Plan))});
  auto *Descriptor = new GlobalVariable(
      B.module(), Contents->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage, Contents,
      GlobalValue::dropLLVMManglingEscape(Plan.F->getName()) + ".descriptor");
  Descriptor->setAlignment(B.module().getDataLayout().getPointerABIAlignment(0));
  // The runtime reads it, and that is not instrumented; padding would only spread the tables out.
  GlobalValue::SanitizerMetadata Unsanitized;
  Unsanitized.NoAddress = true;
  if (Plan.F->hasFnAttribute(Attribute::SanitizeAddress))
    Descriptor->setSanitizerMetadata(Unsanitized);
  return Descriptor;
}

void lull::setDescriptorFunctions(GlobalVariable &Descriptor, Function *Resume, Function *Body) {
  auto *Old = cast<ConstantStruct>(Descriptor.getInitializer());
  SmallVector<Constant *> Fields;
  for (Value *Field : Old->operands())
    Fields.push_back(cast<Constant>(Field));
  if (Resume)
    Fields[abi::function::resume.pointers] = Resume;
  if (Body)
    Fields[abi::function::body.pointers] = Body;
  Descriptor.setInitializer(ConstantStruct::get(Old->getType(), Fields));
}
