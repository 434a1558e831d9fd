//===- AsyncBuilder.h - Emit awaits, tasks, parks and channels ------------===//
//
// Emits calls of the runtime at an IRBuilder's insertion point, with its debug location. Nothing
// here adds a block to the function being built. A status is an i32, zero or a negative errno;
// <lull/lull.h> gives each operation's rules. Values of the wrong type make invalid IR, which
// `lowerModule` reports.
//
//===----------------------------------------------------------------------===//
#ifndef LULL_ASYNCBUILDER_H
#define LULL_ASYNCBUILDER_H

#include "lull/Lowering.h"

#include "llvm/IR/IRBuilder.h"

namespace lull {

class LULL_COMPILER_API AsyncBuilder {
public:
  struct Outcome {
    llvm::Value *Status;
    /// All zero unless the status is zero. Null for `void`.
    llvm::Value *Result;
  };

  explicit AsyncBuilder(llvm::IRBuilderBase &B) : B(B) {}

  /// Says that calls of the function may wait, and so may the indirect calls that it makes. A
  /// definition whose awaits are all direct calls needs no mark.
  static void markAsync(llvm::Function &F);
  /// Says that this one call may wait.
  static void markAsync(llvm::CallBase &Call);

  // Each of these three gives a status.
  llvm::Value *createAwait(llvm::Value *Future);
  llvm::Value *createYield();
  llvm::Value *createSleep(llvm::Value *Nanoseconds);
  void createComplete(llvm::Value *Future);

  /// Queues `Callee(Arguments...)` as a task and gives its handle. The arguments are copied, and so
  /// is the memory behind a `byval` one. If the task is cancelled before its first turn, `Discard`
  /// is called with the same arguments instead, to release what they own, and the result is zero.
  llvm::Value *createSpawn(llvm::FunctionCallee Callee, llvm::ArrayRef<llvm::Value *> Arguments,
                           llvm::Function *Discard = nullptr);
  /// Waits for the task, any number of times. `ResultType` is its callee's return type.
  Outcome createJoin(llvm::Value *Handle, llvm::Type *ResultType);
  void createCancel(llvm::Value *Handle);
  /// Releases the handle. The task runs on, and joins under way still get its result.
  void createTaskDrop(llvm::Value *Handle);
  /// The handle's `lull_task *`, borrowed, for `lull_wait_task` or `lull_group_add`.
  llvm::Value *createRawTask(llvm::Value *Handle);

  llvm::Value *createParkNew();
  llvm::Value *createParkWaker(llvm::Value *Park);
  /// Consumes the park and gives a status.
  llvm::Value *createParkWait(llvm::Value *Park);
  void createParkDrop(llvm::Value *Park);
  /// Gives an i1: whether this call woke the park.
  llvm::Value *createWake(llvm::Value *Waker);
  void createWakerDrop(llvm::Value *Waker);

  llvm::Value *createChannelNew(llvm::Type *ItemType, llvm::Value *Capacity);
  /// Gives a status.
  llvm::Value *createSend(llvm::Value *Channel, llvm::Value *Item);
  Outcome createReceive(llvm::Value *Channel, llvm::Type *ItemType);
  void createChannelClose(llvm::Value *Channel);
  void createChannelFree(llvm::Value *Channel);

private:
  llvm::IRBuilderBase &B;
};

} // namespace lull

#endif
