// Reading a module through LLVM's C API.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <lull-c/Lull.h>

#include <stdio.h>
#include <stdlib.h>

static LLVMModuleRef read_module(LLVMContextRef context, const char *path) {
  LLVMMemoryBufferRef text;
  LLVMModuleRef module;
  char *message;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &text, &message) ||
      LLVMParseIRInContext(context, text, &module, &message)) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
  }
  return module;
}
