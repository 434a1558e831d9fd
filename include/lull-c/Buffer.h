/* Lowers a module that is given as bytes. No LLVM object crosses this interface, so it also serves
 * a binding that carries its own copy of LLVM. It needs no LLVM header. */
#ifndef LULL_C_BUFFER_H
#define LULL_C_BUFFER_H

#include <stddef.h>

#define LULL_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* An older LLVM cannot read a newer one's text or bitcode, but it can load the object file. */
typedef enum { LullOutputText, LullOutputBitcode, LullOutputObject } LullOutputKind;

/* Reads bitcode or IR text, which errors call `Name`, and lowers it at `OptLevel`, 0 to 3.
 * `Parameters` is null, or the text of `lull<...>`, such as "strict;context=call".
 *
 * Returns 0 and sets `*Out` to the output, or returns 1 and sets it to the errors, one a line.
 * Either way a zero byte follows, which `*OutSize` does not count. Release `*Out` with
 * LullDisposeMessage. Threads may call this at the same time. */
LULL_C_API int LullLowerBuffer(const char *Input, size_t InputSize, const char *Name,
                               const char *Parameters, unsigned OptLevel, LullOutputKind Kind,
                               char **Out, size_t *OutSize);

/* Null is ignored. */
LULL_C_API void LullDisposeMessage(char *Message);

/* The major version of the LLVM that Lull uses. */
LULL_C_API unsigned LullGetLLVMVersion(void);

#ifdef __cplusplus
}
#endif

#endif
