/* Lull for frontends that use LLVM's C API, from the same shared LLVM library as Lull.
 *
 * Each LullBuild function is the method of that name in <lull/AsyncBuilder.h>, which states its
 * rules. A status is an i32, zero or a negative errno. */
#ifndef LULL_C_LULL_H
#define LULL_C_LULL_H

#include "Buffer.h"

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Verifies the module, then optimises and lowers it at `OptLevel`, 0 to 3. `Parameters` is null, or
 * the text of `lull<...>`. Without `Machine`, the target is the module's, or else the host.
 *
 * Returns 0, or returns 1 and leaves the module fit only to be disposed of. Unless `OutMessage` is
 * null, it is set to null or to the errors, one a line, for LullDisposeMessage. */
LULL_C_API LLVMBool LullLowerModule(LLVMModuleRef M, const char *Parameters, unsigned OptLevel,
                                    LLVMTargetMachineRef Machine, char **OutMessage);

/* Marks a function, a call or an invoke as one that may wait. Returns 1 for any other value. */
LULL_C_API LLVMBool LullMarkAsync(LLVMValueRef FunctionOrCall);

/* These three give a status. */
LULL_C_API LLVMValueRef LullBuildAwait(LLVMBuilderRef B, LLVMValueRef Future);
LULL_C_API LLVMValueRef LullBuildYield(LLVMBuilderRef B);
LULL_C_API LLVMValueRef LullBuildSleep(LLVMBuilderRef B, LLVMValueRef Nanoseconds);
LULL_C_API void LullBuildComplete(LLVMBuilderRef B, LLVMValueRef Future);

/* Gives the task's handle. `Discard` is a function or null. Returns null and emits nothing if it is
 * neither, or if `FunctionType` is no function type. */
LULL_C_API LLVMValueRef LullBuildSpawn(LLVMBuilderRef B, LLVMTypeRef FunctionType,
                                       LLVMValueRef Callee, LLVMValueRef *Arguments,
                                       unsigned ArgumentCount, LLVMValueRef Discard);
/* Gives a status, and sets `*OutResult` unless that is null. */
LULL_C_API LLVMValueRef LullBuildJoin(LLVMBuilderRef B, LLVMValueRef Handle, LLVMTypeRef ResultType,
                                      LLVMValueRef *OutResult);
LULL_C_API void LullBuildCancel(LLVMBuilderRef B, LLVMValueRef Handle);
LULL_C_API void LullBuildTaskDrop(LLVMBuilderRef B, LLVMValueRef Handle);
LULL_C_API LLVMValueRef LullBuildRawTask(LLVMBuilderRef B, LLVMValueRef Handle);

LULL_C_API LLVMValueRef LullBuildParkNew(LLVMBuilderRef B);
LULL_C_API LLVMValueRef LullBuildParkWaker(LLVMBuilderRef B, LLVMValueRef Park);
LULL_C_API LLVMValueRef LullBuildParkWait(LLVMBuilderRef B, LLVMValueRef Park);
LULL_C_API void LullBuildParkDrop(LLVMBuilderRef B, LLVMValueRef Park);
LULL_C_API LLVMValueRef LullBuildWake(LLVMBuilderRef B, LLVMValueRef Waker);
LULL_C_API void LullBuildWakerDrop(LLVMBuilderRef B, LLVMValueRef Waker);

LULL_C_API LLVMValueRef LullBuildChannelNew(LLVMBuilderRef B, LLVMTypeRef ItemType,
                                            LLVMValueRef Capacity);
LULL_C_API LLVMValueRef LullBuildSend(LLVMBuilderRef B, LLVMValueRef Channel, LLVMValueRef Item);
/* Gives a status, and sets `*OutItem` unless that is null. */
LULL_C_API LLVMValueRef LullBuildReceive(LLVMBuilderRef B, LLVMValueRef Channel,
                                         LLVMTypeRef ItemType, LLVMValueRef *OutItem);
LULL_C_API void LullBuildChannelClose(LLVMBuilderRef B, LLVMValueRef Channel);
LULL_C_API void LullBuildChannelFree(LLVMBuilderRef B, LLVMValueRef Channel);

#ifdef __cplusplus
}
#endif

#endif
