// Compiles the IR on standard input to an object file on standard output.
#include <lull/Compile.h>

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

int main() {
  llvm::ExitOnError check;
  llvm::LLVMContext context;
  auto text = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  auto module = check(lull::parseModule(*text, context));
  check(lull::lowerModule(*module));
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  check(lull::emitObject(*module, out));
  llvm::outs() << object;
}
