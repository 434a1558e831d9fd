#include "Names.h"

#include "AwaitGraph.h"
#include "DebugValues.h"
#include "Marks.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

static std::string readable(StringRef Symbol) {
  // Template arguments can run to kilobytes, and names are kept in the program.
  constexpr size_t LongestName = 160;
  std::string Name = GlobalValue::dropLLVMManglingEscape(Symbol).str();
  ItaniumPartialDemangler Demangler;
  if (StringRef(Name).starts_with("_Z") && !Demangler.partialDemangle(Name.c_str()) &&
      Demangler.isFunction()) {
    char *Text = Demangler.getFunctionName(nullptr, nullptr);
    Name = Text;
    std::free(Text);
  } else {
    Name = demangle(Name);
  }
  if (Name.size() > LongestName)
    Name = Name.substr(0, LongestName) + "...";
  return Name.empty() ? "(unnamed)" : Name;
}

std::string lull::sourceName(const Function &F) {
  Attribute Given = F.getFnAttribute(marks::SourceName);
  return readable(Given.isValid() ? Given.getValueAsString() : F.getName());
}

std::string lull::sourceName(const DISubprogram &Subprogram) {
  StringRef Symbol = Subprogram.getLinkageName();
  return readable(Symbol.empty() ? Subprogram.getName() : Symbol);
}

std::string lull::calleeName(const CallBase &Call) {
  if (Attribute Given = Call.getAttributes().getFnAttr(marks::SourceName); Given.isValid())
    return Given.getValueAsString().str();
  const Function *Callee = calleeOf(Call);
  return Callee ? sourceName(*Callee) : "an indirect call";
}

DILocalVariable *lull::variableOf(Value &V) {
  SmallVector<DbgVariableRecord *> Records = debugRecordsOf(V);
  return Records.empty() ? nullptr : Records.front()->getVariable();
}

std::string lull::valueName(Value &V) {
  if (DILocalVariable *Variable = variableOf(V); Variable && !Variable->getName().empty())
    return Variable->getName().str();
  if (V.hasName())
    return V.getName().str();
  if (auto *Parameter = dyn_cast<Argument>(&V))
    return "(argument " + std::to_string(Parameter->getArgNo() + 1) + ")";
  return isa<AllocaInst>(V) ? "(local)" : "(temporary)";
}

std::string lull::placeOf(const DebugLoc &Location) {
  if (!Location)
    return {};
  return (Location->getFilename() + ":" + Twine(Location.getLine())).str();
}
