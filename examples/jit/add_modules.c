// A JIT on LLVM's C API that grows while it runs. For each pair of arguments FILE FUNCTION, it adds
// the module, spawns the function and runs one round, so earlier tasks are suspended meanwhile.
#include <lull-c/Lull.h>
#include <lull/lull.h>

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

#include <stdio.h>
#include <stdlib.h>

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void check(LLVMErrorRef error) {
  if (error)
    fail(LLVMGetErrorMessage(error));
}

static void add_module(LLVMOrcLLJITRef jit, const char *path) {
  LLVMMemoryBufferRef source;
  char *output;
  size_t size;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &source, &output))
    fail(output);
  if (LullLowerBuffer(LLVMGetBufferStart(source), LLVMGetBufferSize(source), path, "context=call",
                      2, LullOutputObject, &output, &size))
    fail(output);
  check(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit),
                                  LLVMCreateMemoryBufferWithMemoryRangeCopy(output, size, path)));
  LullDisposeMessage(output);
  LLVMDisposeMemoryBuffer(source);
}

static void *nothing(void *unused) { return unused; }

int main(int count, char **words) {
  if (count < 3 || count % 2 == 0)
    fail("usage: add_modules FILE FUNCTION [FILE FUNCTION]...");
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMOrcLLJITRef jit;
  check(LLVMOrcCreateLLJIT(&jit, NULL));

  for (int i = 1; i < count; i += 2) {
    printf("adding the module of %s\n", words[i + 1]);
    add_module(jit, words[i]);
    LLVMOrcExecutorAddress function;
    check(LLVMOrcLLJITLookup(jit, &function, words[i + 1]));
    lull_task_drop(lull_spawn((lull_fn)function, NULL));
    lull_loop_step();
  }
  // Frames point into the JIT's code, so every task must end before it goes.
  lull_run(nothing, NULL);
  check(LLVMOrcDisposeLLJIT(jit));
}
