// No fault in the input ends the host, and the host's diagnostic handler gets only the warnings.
// RUN: clang -Wall -Werror -Wno-deprecated-declarations %s %link-c-api -o %t.host
// RUN: split-file %S/Inputs/faults.txt %t && cd %t
// RUN: llvm-as -disable-verify -disable-auto-upgrade-debug-info invalid.ll
// RUN: llvm-as good.ll && head -c 100 good.bc >short.bc && : >empty.ll
// RUN: %t.host | FileCheck %s
// RUN: llvm-nm out.o | grep 'T main'
// RUN: llvm-dis out.bc -o - | grep 'call .*@lull_context_v1'
#include "Inputs/modules.h"

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *name) {
  printf("%s handler: %s\n", (char *)name, LLVMGetDiagInfoDescription(info));
}

static void lower(LLVMModuleRef module, const char *parameters, unsigned level) {
  char *message;
  LLVMBool failed = LullLowerModule(module, parameters, level, NULL, &message);
  printf("%d %s\n", failed, message ? message : "(no message)");
  LullDisposeMessage(message);
  LLVMDisposeModule(module);
}

static void lower_modules(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, on_diagnostic, "host's");
  // CHECK:      {{^}}1 café.src:4:7: error: lull: cannot lower 'located': it has a gc strategy
  // CHECK-NEXT: {{^}}two-errors.ll: error: in function 'bare': lull: cannot lower 'bare'
  lower(read_module(context, "two-errors.ll"), NULL, 0);
  // CHECK-NEXT: host's handler: {{.*}}'main' holds {{[0-9]+}} bytes while suspended
  // CHECK:      0 (no message)
  lower(read_module(context, "good.ll"), "frame-limit=100", 2);
  // CHECK-NEXT: 1 lull: unknown parameter 'fast'
  lower(read_module(context, "good.ll"), "fast", 0);
  // CHECK-NEXT: 1 good.ll: error: the optimisation level is 4, but must be 0 to 3
  lower(read_module(context, "good.ll"), "", 4);

  LLVMModuleRef module = read_module(context, "good.ll");
  LLVMValueRef entry = LLVMGetNamedFunction(module, "main");
  LLVMValueRef last = LLVMGetLastInstruction(LLVMGetEntryBasicBlock(entry));
  // CHECK-NEXT: marks: 0 0 1, "lull-async"
  printf("marks: %d %d %d, ", LullMarkAsync(entry), LullMarkAsync(LLVMGetPreviousInstruction(last)),
         LullMarkAsync(last));
  if (LLVMGetStringAttributeAtIndex(entry, LLVMAttributeFunctionIndex, "lull-async", 10))
    puts("\"lull-async\"");
  LLVMInstructionEraseFromParent(last);
  // CHECK-NEXT: 1 good.ll: error: in function 'main': invalid IR: {{.*}}does not have terminator
  lower(module, NULL, 2);
  // CHECK: the handler is back
  if (LLVMContextGetDiagnosticHandler(context) == on_diagnostic)
    puts("the handler is back");
  LLVMContextDispose(context);
}

static void lower_file(const char *path, LullOutputKind kind, const char *output_path) {
  static char input[1 << 16];
  FILE *file = fopen(path, "rb");
  size_t size = fread(input, 1, sizeof input - 1, file);
  fclose(file);
  // The input needs no terminator.
  input[size] = '@';
  char *output;
  int failed = LullLowerBuffer(input, size, path, "context=call", 1, kind, &output, &size);
  printf("%d %s\n", failed, output_path ? output_path : output);
  if (output_path && (file = fopen(output_path, "wb"))) {
    fwrite(output, 1, size, file);
    fclose(file);
  }
  LullDisposeMessage(output);
}

int main(void) {
  lower_modules();
  // CHECK-NEXT: 1 empty.ll: error: the input is empty
  lower_file("empty.ll", LullOutputText, NULL);
  // CHECK-NEXT: 1 syntax.ll:2:3: error: expected instruction opcode
  lower_file("syntax.ll", LullOutputText, NULL);
  // CHECK-NEXT: 1 invalid.ll: error: in function 'main': invalid IR: Only PHI nodes
  lower_file("invalid.ll", LullOutputText, NULL);
  // CHECK: 1 invalid.bc: error: in function 'main': invalid IR: Only PHI nodes
  lower_file("invalid.bc", LullOutputText, NULL);
  // CHECK: 1 short.bc: error: cannot read the bitcode
  lower_file("short.bc", LullOutputText, NULL);
  // CHECK-NEXT: 1 unknown-target.ll: error: this LLVM cannot compile for the target 'abacus
  lower_file("unknown-target.ll", LullOutputText, NULL);
  // CHECK-NEXT: 1 wrong-layout.ll: error: the data layout is 'E-p:16:16', but
  lower_file("wrong-layout.ll", LullOutputText, NULL);
  // CHECK-NEXT: 1 assembly.ll: error: {{.*}}instruction
  lower_file("assembly.ll", LullOutputObject, NULL);
  // CHECK: 0 out.o
  lower_file("good.bc", LullOutputObject, "out.o");
  // CHECK-NEXT: 0 out.bc
  lower_file("good.ll", LullOutputBitcode, "out.bc");
  // CHECK-NEXT: 0 ; ModuleID = 'good.bc'
  // CHECK: call {{.*}}@lull_run(
  lower_file("good.bc", LullOutputText, NULL);
}
