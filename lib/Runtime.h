// Emits the accesses and calls through which lowered code uses the runtime. abi.h has the layout.
#pragma once

#include "lull/Lowering.h"
#include "lull/abi.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace lull {

class RuntimeBuilder : public llvm::IRBuilder<> {
public:
  RuntimeBuilder(llvm::Module &M, const Options &Opts);

  llvm::Module &module() const { return M; }
  llvm::IntegerType *sizeType() const { return Size; }
  llvm::Constant *null() { return llvm::Constant::getNullValue(getPtrTy()); }
  llvm::Constant *size(uint64_t Bytes) const { return llvm::ConstantInt::get(Size, Bytes); }
  unsigned bytes(abi::Offset Field) const { return Field.on(Size->getBitWidth() / 8); }

  /// Whether the target has what the specialised form and a flag beside the result rely on.
  bool isTunedTarget() const {
    return Arch == llvm::Triple::x86_64 || Arch == llvm::Triple::aarch64;
  }
  bool isForJit() const { return ContextByCall; }

  llvm::Value *at(llvm::Value *Base, uint64_t Offset);
  llvm::Value *at(llvm::Value *Base, abi::Offset Field) { return at(Base, bytes(Field)); }
  llvm::LoadInst *load(llvm::Value *Base, abi::Offset Field);
  void store(llvm::Value *V, llvm::Value *Base, abi::Offset Field);

  llvm::Value *thread();
  llvm::Value *task() { return load(thread(), abi::thread::task); }
  llvm::Value *isSuspending();

  /// The runtime's function `lull_<Name>_v1`.
  llvm::FunctionCallee function(llvm::StringRef Name, llvm::Type *Result,
                                llvm::ArrayRef<llvm::Type *> Parameters);
  llvm::CallInst *call(llvm::StringRef Name, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Arguments);

  /// The same for one that is marked `LULL_RARELY_CALLED`.
  llvm::CallInst *callRarely(llvm::StringRef Name, llvm::Type *Result,
                             llvm::ArrayRef<llvm::Value *> Arguments);

  /// A block at the end of the current function.
  llvm::BasicBlock *newBlock(const llvm::Twine &Name);
  void branchRarely(llvm::Value *Condition, llvm::BasicBlock *Rare, llvm::BasicBlock *Usual);

  /// Pops or pushes a block of at most `abi::largest_small_block` bytes. Popping adds blocks, so
  /// the builder must be at the end of one.
  llvm::Value *takeBlock(uint64_t Bytes);
  void giveBlock(llvm::Value *Block, uint64_t Bytes);

  /// A result travels between frames as 64 bits: the value itself, or the address of a copy.
  /// A null value or a void type stands for no result.
  llvm::Value *toWord(llvm::Value *Result);
  llvm::Value *fromWord(llvm::Value *Word, llvm::Type *T);

  /// Converts between integers and pointers of any width, keeping the low bits.
  llvm::Value *resize(llvm::Value *V, llvm::Type *T);

  /// `void (ptr frame, i64 result)`.
  llvm::FunctionType *resumeType();
  /// Ends a resume function by passing control to another.
  void handOver(llvm::Value *Resume, llvm::Value *Frame, llvm::Value *Word);

  /// With `context=call`, reuses the thread's address wherever a call has already given it.
  void shareContextCalls(llvm::Function &F);

private:
  bool fitsInWord(llvm::Type *T) const;

  llvm::Module &M;
  llvm::IntegerType *Size;
  bool ContextByCall;
  llvm::Triple::ArchType Arch;
};

} // namespace lull
