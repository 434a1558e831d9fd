// Lowers one module and runs its `main` in ORC's LLJIT. The runtime, the C library and the C++
// library are this process's own.
#include "lull/Compile.h"
#include "lull/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"

#include <unistd.h>

using namespace llvm;

static cl::OptionCategory Category("lull-run options");
static cl::opt<std::string> Path(cl::Positional, cl::Required, cl::desc("FILE.ll|FILE.bc|-"),
                                 cl::cat(Category));
static cl::list<std::string> Arguments(cl::ConsumeAfter, cl::desc("[ARGUMENT...]"),
                                       cl::cat(Category));
static cl::opt<CodeGenOptLevel>
    Level(cl::desc("Optimisation level:"), cl::init(CodeGenOptLevel::Default), cl::cat(Category),
          cl::values(clEnumValN(CodeGenOptLevel::None, "O0", "none"),
                     clEnumValN(CodeGenOptLevel::Less, "O1", "less"),
                     clEnumValN(CodeGenOptLevel::Default, "O2", "the default"),
                     clEnumValN(CodeGenOptLevel::Aggressive, "O3", "more")));
static cl::list<std::string> Parameters("lull", cl::value_desc("parameter"), cl::cat(Category),
                                        cl::desc("A parameter, as in lull<parameter>"));
static cl::list<std::string> Libraries("library", cl::value_desc("file"), cl::cat(Category),
                                       cl::desc("A shared library that the program needs"));

static const ExitOnError Check;

[[noreturn]] static void fail(const Twine &Message) {
  errs() << toString(make_error<lull::InputError>(Message.str(), Path)) << '\n';
  std::exit(EXIT_FAILURE);
}

/// ORC's own errors name no file.
static void checkJIT(Error Fault) {
  if (Fault)
    fail(toString(std::move(Fault)));
}

static void reportLinkError(Error Fault) {
  checkJIT(handleErrors(std::move(Fault), [](const orc::SymbolsNotFound &Missing) {
    std::vector<std::string> Names;
    for (const orc::SymbolStringPtr &Name : Missing.getSymbols())
      Names.push_back((*Name).str());
    llvm::sort(Names);
    fail("undefined symbols: " + join(Names, ", ") + "; name their libraries with --library=FILE");
  }));
}

static std::unique_ptr<Module> readProgram(LLVMContext &Context, const Triple &Host) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    fail(File.getError().message());
  std::unique_ptr<Module> M = Check(lull::parseModule(**File, Context));

  Triple Target(Triple::normalize(Triple(M->getTargetTriple()).str()));
  if (!Triple(M->getTargetTriple()).str().empty() &&
      (Target.getArch() != Host.getArch() || Target.getOS() != Host.getOS()))
    fail("the module is for " + Target.str() + ", but this machine is " + Host.str());
  const Function *Main = M->getFunction("main");
  if (!Main || Main->isDeclaration() || Main->hasLocalLinkage())
    fail("the module defines no external function 'main'");

  // Code for a fixed address expects the libraries within reach, as they are not in a JIT.
  for (GlobalValue &Symbol : M->global_values())
    if (Symbol.isDeclaration() && Symbol.hasDefaultVisibility())
      Symbol.setDSOLocal(false);
  return M;
}

int main(int Count, char **Words) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "lull-run " LULL_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  cl::ParseCommandLineOptions(Count, Words, "Lowers a module's awaits and runs its main\n");
  lull::Options Opts = Check(lull::parseOptions(join(Parameters, ";")));
  Opts.ContextByCall = true;
  for (const std::string &Library : Libraries)
    if (std::string Why; sys::DynamicLibrary::LoadLibraryPermanently(Library.c_str(), &Why))
      fail(Why);

  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  orc::JITTargetMachineBuilder Host = Check(orc::JITTargetMachineBuilder::detectHost());
  Host.setCodeGenOptLevel(Level);
  auto Context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> M = readProgram(*Context, Host.getTargetTriple());
  bool HasStatus = M->getFunction("main")->getReturnType()->isIntegerTy();
  Check(lull::lowerModule(*M, Opts, unsigned(Level.getValue()),
                          Check(Host.createTargetMachine()).get()));

  // Never destroyed: the program's other threads may run its code until the process ends.
  static orc::LLJIT *JIT =
      Check(orc::LLJITBuilder().setJITTargetMachineBuilder(Host).create()).release();
  JIT->getExecutionSession().setErrorReporter(reportLinkError);
  checkJIT(JIT->addIRModule({std::move(M), std::move(Context)}));
  orc::ExecutorAddr Main;
  checkJIT(JIT->lookup("main").moveInto(Main));
  // The program may call `exit` itself.
  std::atexit([] { logAllUnhandledErrors(JIT->deinitialize(JIT->getMainJITDylib()), errs()); });
  checkJIT(JIT->initialize(JIT->getMainJITDylib()));

  // These outlive `main`, as a process's arguments do.
  auto &Passed = *new std::vector<char *>{Path.getValue().data()};
  for (std::string &Argument : Arguments)
    Passed.push_back(Argument.data());
  Passed.push_back(nullptr);
  int Status =
      Main.toPtr<int (*)(int, char **, char **)>()(int(Passed.size() - 1), Passed.data(), environ);
  return HasStatus ? Status : EXIT_SUCCESS;
}
