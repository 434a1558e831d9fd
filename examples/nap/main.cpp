// nap FILE            runs a Nap program in a JIT
// nap FILE OBJECT     compiles it; link the object with lull-cc
#include "compiler.h"

#include <lull/Compile.h>

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

constexpr unsigned level = 2;
static const ExitOnError check;

static int run(std::unique_ptr<Module> module, std::unique_ptr<LLVMContext> context) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  std::unique_ptr<orc::LLJIT> jit = check(orc::LLJITBuilder().create());
  lull::Options options;
  options.ContextByCall = true;
  check(lull::lowerModule(*module, options, level));
  check(jit->addIRModule({std::move(module), std::move(context)}));
  return check(jit->lookup("main")).toPtr<int()>()();
}

int main(int count, char **words) {
  if (count != 2 && count != 3) {
    errs() << "usage: nap FILE [OBJECT]\n";
    return 2;
  }
  ErrorOr<std::unique_ptr<MemoryBuffer>> source = MemoryBuffer::getFile(words[1]);
  if (!source)
    check(createFileError(words[1], source.getError()));
  auto context = std::make_unique<LLVMContext>();
  auto module = std::make_unique<Module>(words[1], *context);
  nap::compile((*source)->getBuffer(), *module);
  if (count == 2)
    return run(std::move(module), std::move(context));

  check(lull::lowerModule(*module, {}, level));
  SmallString<0> object;
  raw_svector_ostream stream(object);
  check(lull::emitObject(*module, stream, level));
  check(writeToOutput(words[2], [&](raw_ostream &out) {
    out << object;
    return Error::success();
  }));
}
