//===- Compile.h - Read, lower and compile a module in one call each ------===//
//
// For frontends and JITs. Every problem in the input comes back as an llvm::Error that holds one
// or more `InputError`s.
//
// Each call replaces the context's diagnostic handler while it runs and passes warnings and remarks
// on to it. The handler is put back with `RespectFilters` off, because LLVM cannot report it.
//
//===----------------------------------------------------------------------===//
#ifndef LULL_COMPILE_H
#define LULL_COMPILE_H

#include "lull/Lowering.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>
#include <string>
#include <utility>

namespace llvm {
class LLVMContext;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace lull {

/// Prints as "file:line:column: error: message". Without debug information the file is the module's
/// name, and the line and the column are zero and left out.
class LULL_COMPILER_API InputError : public llvm::ErrorInfo<InputError> {
public:
  InputError(std::string Message, std::string File, unsigned Line = 0, unsigned Column = 0)
      : Message(std::move(Message)), File(std::move(File)), Line(Line), Column(Column) {}

  void log(llvm::raw_ostream &Out) const override;
  std::error_code convertToErrorCode() const override;

  static char ID;
  std::string Message;
  std::string File;
  unsigned Line;
  unsigned Column;
};

/// Reads bitcode or IR text, and verifies it.
LULL_COMPILER_API llvm::Expected<std::unique_ptr<llvm::Module>>
parseModule(llvm::MemoryBufferRef Buffer, llvm::LLVMContext &Context);

/// Verifies the module, then runs LLVM's default pipeline for `OptLevel`, 0 to 3, with the lowering
/// in it. A module without a triple or a data layout gets those of `Machine`, or else of the host.
/// After an error the module is fit only to be destroyed.
LULL_COMPILER_API llvm::Error lowerModule(llvm::Module &M, const Options &Opts = {},
                                          unsigned OptLevel = 0,
                                          llvm::TargetMachine *Machine = nullptr);

/// Writes a position-independent object file for a module that `lowerModule` has accepted.
LULL_COMPILER_API llvm::Error emitObject(llvm::Module &M, llvm::raw_pwrite_stream &Out,
                                         unsigned OptLevel = 0);

} // namespace lull

#endif
