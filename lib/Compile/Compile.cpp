// The one-call entry points. LLVM ends the process on an error diagnostic that no handler takes,
// and when its readers meet an invalid module with debug information, so both are headed off here.
#include "lull/Compile.h"

#include "Names.h"
#include "lull/Passes.h"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace llvm;
using namespace lull;

char InputError::ID;

void InputError::log(raw_ostream &Out) const {
  Out << (File.empty() ? "<module>" : File);
  if (Line != 0)
    Out << ':' << Line;
  if (Line != 0 && Column != 0)
    Out << ':' << Column;
  Out << ": error: " << Message;
}

std::error_code InputError::convertToErrorCode() const { return inconvertibleErrorCode(); }

static Error errorIn(const Module &M, const Twine &Message) {
  return make_error<InputError>(Message.str(), M.getModuleIdentifier());
}

static Error errorIn(const Function &F, const DiagnosticLocation &Where, const Twine &Message) {
  if (!Where.isValid())
    return errorIn(*F.getParent(), "in function '" + sourceName(F) + "': " + Message);
  return make_error<InputError>(Message.str(), Where.getRelativePath().str(), Where.getLine(),
                                Where.getColumn());
}

namespace {

/// Keeps the errors, and leaves everything else to the host's handler.
struct ErrorCollector : DiagnosticHandler {
  explicit ErrorCollector(const Module &M) : M(M), Host(M.getContext().getDiagnosticHandler()) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error)
      return Host->handleDiagnostics(Info);
    Errors = joinErrors(std::move(Errors), toError(Info));
    return true;
  }

  Error toError(const DiagnosticInfo &Info) const {
    if (const auto *Located = dyn_cast<DiagnosticInfoUnsupported>(&Info))
      return errorIn(Located->getFunction(), Located->getLocation(), Located->getMessage());
    std::string Text;
    raw_string_ostream Out(Text);
    DiagnosticPrinterRawOStream Printer(Out);
    Info.print(Printer);
    return errorIn(M, StringRef(Text).rtrim());
  }

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Host->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Host->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Host->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return Host->isAnyRemarkEnabled(); }

  const Module &M;
  std::unique_ptr<DiagnosticHandler> Host;
  Error Errors = Error::success();
};

} // namespace

static Error collectErrors(const Module &M, function_ref<void()> Work) {
  auto Owned = std::make_unique<ErrorCollector>(M);
  ErrorCollector &Collector = *Owned;
  M.getContext().setDiagnosticHandler(std::move(Owned));
  Work();
  Error Errors = std::move(Collector.Errors);
  M.getContext().setDiagnosticHandler(std::move(Collector.Host));
  return Errors;
}

/// With `BrokenDebugInfo`, a fault in the debug information alone is no error.
static Error verify(const Module &M, bool *BrokenDebugInfo = nullptr) {
  std::string Text;
  raw_string_ostream Out(Text);
  if (!verifyModule(M, &Out, BrokenDebugInfo))
    return Error::success();
  std::string Message = "invalid IR: " + StringRef(Text).rtrim().str();
  for (const Function &F : M)
    if (!F.isDeclaration() && verifyFunction(F))
      // Its debug information may be what is broken, so it cannot give the place.
      return errorIn(F, {}, Message);
  return errorIn(M, Message);
}

static Expected<std::unique_ptr<Module>> parseText(StringRef Text, StringRef Name,
                                                   LLVMContext &Context) {
  Text.consume_front("\xEF\xBB\xBF");
  // The lexer needs a terminator.
  std::unique_ptr<MemoryBuffer> Copy = MemoryBuffer::getMemBufferCopy(Text, Name);
  Text = Copy->getBuffer();
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(std::move(Copy), SMLoc());
  auto M = std::make_unique<Module>(Name, Context);
  SMDiagnostic Fault;
  if (LLParser(Text, Sources, Fault, M.get(), nullptr, Context).Run(/*UpgradeDebugInfo=*/false))
    return make_error<InputError>(Fault.getMessage().str(), Name.str(),
                                  std::max(Fault.getLineNo(), 0), Fault.getColumnNo() + 1);
  bool BrokenDebugInfo = false;
  if (Error Invalid = verify(*M, &BrokenDebugInfo))
    return Invalid;
  UpgradeDebugInfo(*M);
  return M;
}

static Expected<std::unique_ptr<Module>> parseBitcode(MemoryBufferRef Buffer,
                                                      LLVMContext &Context) {
  auto Unreadable = [&](Error Cause) {
    return make_error<InputError>("cannot read the bitcode: " + toString(std::move(Cause)),
                                  Buffer.getBufferIdentifier().str());
  };
  Expected<std::unique_ptr<Module>> M = getLazyBitcodeModule(Buffer, Context);
  if (!M)
    return Unreadable(M.takeError());
  for (Function &F : **M)
    if (Error Cause = F.materialize())
      return Unreadable(std::move(Cause));
  bool BrokenDebugInfo = false;
  if (Error Invalid = verify(**M, &BrokenDebugInfo))
    return Invalid;
  if (Error Cause = (*M)->materializeAll())
    return Unreadable(std::move(Cause));
  return M;
}

Expected<std::unique_ptr<Module>> lull::parseModule(MemoryBufferRef Buffer, LLVMContext &Context) {
  StringRef Bytes = Buffer.getBuffer();
  if (Bytes.empty())
    return make_error<InputError>("the input is empty; expected LLVM IR or bitcode",
                                  Buffer.getBufferIdentifier().str());
  if (Bytes.size() >= 4 && isBitcode(Bytes.bytes_begin(), Bytes.bytes_end()))
    return parseBitcode(Buffer, Context);
  return parseText(Bytes, Buffer.getBufferIdentifier(), Context);
}

/// A string or a Triple, whichever this LLVM's functions take.
using TripleArgument = std::remove_cvref_t<decltype(std::declval<Module>().getTargetTriple())>;

static Expected<std::unique_ptr<TargetMachine>> createMachine(const Module &M, unsigned OptLevel) {
  static std::once_flag Once;
  std::call_once(Once, [] {
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
  std::string Name = Triple(M.getTargetTriple()).str();
  if (Name.empty())
    Name = sys::getProcessTriple();
  std::string Why;
  const Target *Found = TargetRegistry::lookupTarget(TripleArgument(Name), Why);
  if (!Found)
    return errorIn(M, "this LLVM cannot compile for the target '" + Name + "'");
  TargetOptions Defaults;
  Defaults.UseInitArray = true;
  return std::unique_ptr<TargetMachine>(
      Found->createTargetMachine(TripleArgument(Name), "", "", Defaults, Reloc::PIC_, std::nullopt,
                                 CodeGenOptLevel(OptLevel)));
}

static Error checkLevel(const Module &M, unsigned OptLevel) {
  if (OptLevel <= 3)
    return Error::success();
  return errorIn(M, "the optimisation level is " + Twine(OptLevel) + ", but must be 0 to 3");
}

/// Frames are laid out in bytes, so the layout must be the one that the back end will use.
static Error adoptTarget(Module &M, const TargetMachine &Machine) {
  if (Triple(M.getTargetTriple()).str().empty())
    M.setTargetTriple(TripleArgument(Machine.getTargetTriple().str()));
  if (M.getDataLayoutStr().empty())
    M.setDataLayout(Machine.createDataLayout());
  if (Machine.isCompatibleDataLayout(M.getDataLayout()))
    return Error::success();
  return errorIn(M, "the data layout is '" + M.getDataLayoutStr() + "', but " +
                        Machine.getTargetTriple().str() + " needs '" +
                        Machine.createDataLayout().getStringRepresentation() + "'");
}

static void runPipeline(Module &M, const Options &Opts, unsigned OptLevel, TargetMachine &Machine) {
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = OptLevel >= 2;
  PassBuilder Builder(&Machine, Tuning);
  registerPasses(Builder, Opts);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  const OptimizationLevel Levels[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                      OptimizationLevel::O2, OptimizationLevel::O3};
  Builder.buildPerModuleDefaultPipeline(Levels[OptLevel]).run(M, Modules);
}

Error lull::lowerModule(Module &M, const Options &Opts, unsigned OptLevel, TargetMachine *Machine) {
  if (Error Fault = joinErrors(checkLevel(M, OptLevel), verify(M)))
    return Fault;
  std::unique_ptr<TargetMachine> Own;
  if (!Machine) {
    if (Error Fault = createMachine(M, OptLevel).moveInto(Own))
      return Fault;
    Machine = Own.get();
  }
  if (Error Fault = adoptTarget(M, *Machine))
    return Fault;
  return collectErrors(M, [&] { runPipeline(M, Opts, OptLevel, *Machine); });
}

Error lull::emitObject(Module &M, raw_pwrite_stream &Out, unsigned OptLevel) {
  if (Error Fault = checkLevel(M, OptLevel))
    return Fault;
  Expected<std::unique_ptr<TargetMachine>> Machine = createMachine(M, OptLevel);
  if (!Machine)
    return Machine.takeError();
  legacy::PassManager Passes;
  if ((*Machine)->addPassesToEmitFile(Passes, Out, nullptr, CodeGenFileType::ObjectFile))
    return errorIn(M, "this target has no object files");
  return collectErrors(M, [&] { Passes.run(M); });
}
