// The C API, as wrappers of the C++ one.
#include "lull-c/Lull.h"

#include "lull/AsyncBuilder.h"
#include "lull/Compile.h"
#include "lull/Passes.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemAlloc.h"

using namespace llvm;
using namespace lull;

static char *copyOut(StringRef Bytes) {
  auto *Copy = static_cast<char *>(safe_malloc(Bytes.size() + 1));
  *llvm::copy(Bytes, Copy) = '\0';
  return Copy;
}

static Error lower(Module &M, const char *Parameters, unsigned OptLevel, TargetMachine *Machine) {
  Expected<Options> Opts = parseOptions(Parameters);
  return Opts ? lowerModule(M, *Opts, OptLevel, Machine) : Opts.takeError();
}

static Error lowerBuffer(MemoryBufferRef Input, const char *Parameters, unsigned OptLevel,
                         LullOutputKind Kind, raw_pwrite_stream &Out) {
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error Fault = parseModule(Input, Context).moveInto(M))
    return Fault;
  if (Error Fault = lower(*M, Parameters, OptLevel, nullptr))
    return Fault;
  switch (Kind) {
  case LullOutputText:
    Out << *M;
    return Error::success();
  case LullOutputBitcode:
    WriteBitcodeToFile(*M, Out);
    return Error::success();
  case LullOutputObject:
    return emitObject(*M, Out, OptLevel);
  }
  return createStringError("lull: unknown output kind " + Twine(unsigned(Kind)));
}

int LullLowerBuffer(const char *Input, size_t InputSize, const char *Name, const char *Parameters,
                    unsigned OptLevel, LullOutputKind Kind, char **Out, size_t *OutSize) {
  SmallString<0> Output;
  raw_svector_ostream Stream(Output);
  Error Fault = lowerBuffer({{Input, InputSize}, Name}, Parameters, OptLevel, Kind, Stream);
  bool Failed = bool(Fault);
  if (Failed)
    Output = toString(std::move(Fault));
  *Out = copyOut(Output);
  *OutSize = Output.size();
  return Failed;
}

void LullDisposeMessage(char *Message) { std::free(Message); }

unsigned LullGetLLVMVersion() { return LLVM_VERSION_MAJOR; }

LLVMBool LullLowerModule(LLVMModuleRef M, const char *Parameters, unsigned OptLevel,
                         LLVMTargetMachineRef Machine, char **OutMessage) {
  // LLVM's own `unwrap` for a machine is this cast, and is not in a header.
  Error Fault = lower(*unwrap(M), Parameters, OptLevel, reinterpret_cast<TargetMachine *>(Machine));
  bool Failed = bool(Fault);
  std::string Message = toString(std::move(Fault));
  if (OutMessage)
    *OutMessage = Failed ? copyOut(Message) : nullptr;
  return Failed;
}

LLVMBool LullMarkAsync(LLVMValueRef FunctionOrCall) {
  if (auto *F = dyn_cast_if_present<Function>(unwrap(FunctionOrCall)))
    AsyncBuilder::markAsync(*F);
  else if (auto *Call = dyn_cast_if_present<CallBase>(unwrap(FunctionOrCall)))
    AsyncBuilder::markAsync(*Call);
  else
    return true;
  return false;
}

static AsyncBuilder async(LLVMBuilderRef B) { return AsyncBuilder(*unwrap(B)); }

static LLVMValueRef split(AsyncBuilder::Outcome Both, LLVMValueRef *OutResult) {
  if (OutResult)
    *OutResult = wrap(Both.Result);
  return wrap(Both.Status);
}

LLVMValueRef LullBuildAwait(LLVMBuilderRef B, LLVMValueRef Future) {
  return wrap(async(B).createAwait(unwrap(Future)));
}

LLVMValueRef LullBuildYield(LLVMBuilderRef B) { return wrap(async(B).createYield()); }

LLVMValueRef LullBuildSleep(LLVMBuilderRef B, LLVMValueRef Nanoseconds) {
  return wrap(async(B).createSleep(unwrap(Nanoseconds)));
}

void LullBuildComplete(LLVMBuilderRef B, LLVMValueRef Future) {
  async(B).createComplete(unwrap(Future));
}

LLVMValueRef LullBuildSpawn(LLVMBuilderRef B, LLVMTypeRef FunctionType, LLVMValueRef Callee,
                            LLVMValueRef *Arguments, unsigned ArgumentCount, LLVMValueRef Discard) {
  auto *Type = dyn_cast<llvm::FunctionType>(unwrap(FunctionType));
  auto *DiscardFunction = dyn_cast_if_present<Function>(unwrap(Discard));
  if (!Type || (Discard && !DiscardFunction))
    return nullptr;
  return wrap(async(B).createSpawn({Type, unwrap(Callee)}, {unwrap(Arguments), ArgumentCount},
                                   DiscardFunction));
}

LLVMValueRef LullBuildJoin(LLVMBuilderRef B, LLVMValueRef Handle, LLVMTypeRef ResultType,
                           LLVMValueRef *OutResult) {
  return split(async(B).createJoin(unwrap(Handle), unwrap(ResultType)), OutResult);
}

void LullBuildCancel(LLVMBuilderRef B, LLVMValueRef Handle) {
  async(B).createCancel(unwrap(Handle));
}

void LullBuildTaskDrop(LLVMBuilderRef B, LLVMValueRef Handle) {
  async(B).createTaskDrop(unwrap(Handle));
}

LLVMValueRef LullBuildRawTask(LLVMBuilderRef B, LLVMValueRef Handle) {
  return wrap(async(B).createRawTask(unwrap(Handle)));
}

LLVMValueRef LullBuildParkNew(LLVMBuilderRef B) { return wrap(async(B).createParkNew()); }

LLVMValueRef LullBuildParkWaker(LLVMBuilderRef B, LLVMValueRef Park) {
  return wrap(async(B).createParkWaker(unwrap(Park)));
}

LLVMValueRef LullBuildParkWait(LLVMBuilderRef B, LLVMValueRef Park) {
  return wrap(async(B).createParkWait(unwrap(Park)));
}

void LullBuildParkDrop(LLVMBuilderRef B, LLVMValueRef Park) {
  async(B).createParkDrop(unwrap(Park));
}

LLVMValueRef LullBuildWake(LLVMBuilderRef B, LLVMValueRef Waker) {
  return wrap(async(B).createWake(unwrap(Waker)));
}

void LullBuildWakerDrop(LLVMBuilderRef B, LLVMValueRef Waker) {
  async(B).createWakerDrop(unwrap(Waker));
}

LLVMValueRef LullBuildChannelNew(LLVMBuilderRef B, LLVMTypeRef ItemType, LLVMValueRef Capacity) {
  return wrap(async(B).createChannelNew(unwrap(ItemType), unwrap(Capacity)));
}

LLVMValueRef LullBuildSend(LLVMBuilderRef B, LLVMValueRef Channel, LLVMValueRef Item) {
  return wrap(async(B).createSend(unwrap(Channel), unwrap(Item)));
}

LLVMValueRef LullBuildReceive(LLVMBuilderRef B, LLVMValueRef Channel, LLVMTypeRef ItemType,
                              LLVMValueRef *OutItem) {
  return split(async(B).createReceive(unwrap(Channel), unwrap(ItemType)), OutItem);
}

void LullBuildChannelClose(LLVMBuilderRef B, LLVMValueRef Channel) {
  async(B).createChannelClose(unwrap(Channel));
}

void LullBuildChannelFree(LLVMBuilderRef B, LLVMValueRef Channel) {
  async(B).createChannelFree(unwrap(Channel));
}
