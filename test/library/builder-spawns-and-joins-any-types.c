// Builds a `main` with each function of the C API, lowers it, and prints it for clang to compile.
// RUN: clang -std=c11 -Wall -pedantic -Werror -Wno-deprecated-declarations %s %link-c-api -o %t.frontend
// RUN: for level in 0 2; do \
// RUN:   %t.frontend %S/Inputs/callees.ll $level >%t.ll && \
// RUN:   %cc -Wno-override-module %t.ll %S/Inputs/count_memory.c -o %t && %t | %check-output || exit 1; \
// RUN: done
#include "Inputs/modules.h"

#include <stdbool.h>

static LLVMContextRef context;
static LLVMModuleRef module;
static LLVMBuilderRef b;
static LLVMTypeRef i64, ptr;

static LLVMValueRef number(long long value) { return LLVMConstInt(i64, value, 1); }
static LLVMValueRef text(const char *value) { return LLVMBuildGlobalString(b, value, ""); }
static LLVMValueRef function(const char *name) { return LLVMGetNamedFunction(module, name); }

static void show(const char *label, LLVMValueRef value) {
  LLVMValueRef print = function("printf");
  bool is_flag = LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 1;
  LLVMValueRef arguments[] = {text("%s %lld\n"), text(label),
                              LLVMBuildIntCast2(b, value, i64, !is_flag, "")};
  LLVMBuildCall2(b, LLVMGlobalGetValueType(print), print, arguments, 3, "");
}

static LLVMValueRef spawn(const char *name, LLVMValueRef *arguments, unsigned count) {
  return LullBuildSpawn(b, LLVMGlobalGetValueType(function(name)), function(name), arguments, count,
                        NULL);
}

static void show_result(const char *label, LLVMValueRef task) {
  LLVMValueRef result;
  LullBuildJoin(b, task, i64, &result);
  LullBuildTaskDrop(b, task);
  show(label, result);
}

static void join_a_wide_result_twice(void) {
  LLVMTypeRef i128 = LLVMInt128TypeInContext(context);
  LLVMValueRef arguments[] = {LLVMConstInt(LLVMInt8TypeInContext(context), -3, 1),
                              LLVMConstIntOfArbitraryPrecision(i128, 2, (uint64_t[]){0, 21}),
                              LLVMConstReal(LLVMDoubleTypeInContext(context), 9)};
  LLVMValueRef task = spawn("widen", arguments, 3), wide;
  LLVMTypeRef type = LLVMGetTypeByName2(context, "wide");
  // OUT: status 0
  show("status", LullBuildJoin(b, task, type, &wide));
  // OUT: small -3
  show("small", LLVMBuildExtractValue(b, wide, 0, ""));
  LullBuildJoin(b, task, type, &wide);
  LullBuildTaskDrop(b, task);
  // OUT: high half 42
  show("high half",
       LLVMBuildLShr(b, LLVMBuildExtractValue(b, wide, 1, ""), LLVMConstInt(i128, 64, 0), ""));
  LLVMValueRef lane =
      LLVMBuildExtractElement(b, LLVMBuildExtractValue(b, wide, 2, ""), number(7), "");
  // OUT: last lane 9
  show("last lane", LLVMBuildFPToSI(b, lane, i64, ""));
}

static void copy_byval_at_the_spawn(void) {
  LLVMValueRef numbers = LLVMBuildAlloca(b, LLVMArrayType2(i64, 4), "");
  LLVMBuildStore(b, number(1), numbers);
  LLVMValueRef task = spawn("read_copy", &numbers, 1);
  LLVMBuildStore(b, number(2), numbers);
  // OUT: copy 1
  show_result("copy", task);
}

static void spawn_indirectly_detach_and_cancel(void) {
  LLVMTypeRef type = LLVMGlobalGetValueType(function("say"));
  LLVMValueRef words[] = {text("detached"), text("indirect"), text("never said")};
  // OUT: detached
  LullBuildTaskDrop(b, spawn("say", words, 1));
  LLVMValueRef pointer = LLVMBuildLoad2(b, ptr, LLVMGetNamedGlobal(module, "say_pointer"), "");
  // OUT: indirect
  // OUT: gave 5
  show_result("gave", LullBuildSpawn(b, type, pointer, words + 1, 1, NULL));

  LLVMValueRef task = LullBuildSpawn(b, type, function("say"), words + 2, 1, function("discard"));
  LullBuildCancel(b, task);
  LLVMTypeRef query = LLVMFunctionType(LLVMInt1TypeInContext(context), &ptr, 1, 0);
  LLVMValueRef raw = LullBuildRawTask(b, task);
  // OUT: cancelled 1
  show("cancelled", LLVMBuildCall2(b, query, LLVMAddFunction(module, "lull_task_cancelled", query),
                                   &raw, 1, ""));
  // OUT: discarded never said
  // OUT: gave 0
  show_result("gave", task);

  task = spawn("say", words + 2, 1);
  LullBuildCancel(b, task);
  // OUT: joined as void 0
  show("joined as void", LullBuildJoin(b, task, LLVMVoidTypeInContext(context), NULL));
  LullBuildTaskDrop(b, task);
}

static void wait_in_other_ways(void) {
  LLVMValueRef future = LLVMBuildAlloca(b, ptr, "");
  LLVMBuildStore(b, LLVMConstNull(ptr), future);
  LullBuildComplete(b, future);
  // OUT: await 0
  show("await", LullBuildAwait(b, future));
  // OUT: yield 0
  show("yield", LullBuildYield(b));
  // OUT: sleep 0
  show("sleep", LullBuildSleep(b, LLVMConstInt(LLVMInt32TypeInContext(context), 1000, 0)));

  for (int dropped = 0; dropped < 2; dropped++) {
    LLVMValueRef park = LullBuildParkNew(b), waker = LullBuildParkWaker(b, park);
    if (dropped)
      LullBuildParkDrop(b, park);
    // OUT: woke 1
    // OUT: park 0
    // OUT: woke 0
    show("woke", LullBuildWake(b, waker));
    LullBuildWakerDrop(b, waker);
    if (!dropped)
      show("park", LullBuildParkWait(b, park));
  }

  LLVMValueRef channel = LullBuildChannelNew(b, i64, number(1)), item;
  LullBuildSend(b, channel, number(-77));
  LullBuildChannelClose(b, channel);
  LullBuildReceive(b, channel, i64, &item);
  // OUT: item -77
  show("item", item);
  // OUT: closed -32
  show("closed", LullBuildReceive(b, channel, i64, NULL));
  LullBuildChannelFree(b, channel);
  // OUT: bytes left 0
}

int main(int count, char **words) {
  context = LLVMContextCreate();
  module = read_module(context, words[1]);
  b = LLVMCreateBuilderInContext(context);
  i64 = LLVMInt64TypeInContext(context);
  ptr = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
  LLVMValueRef entry = LLVMAddFunction(module, "main", LLVMFunctionType(i32, NULL, 0, 0));
  LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, entry, ""));
  join_a_wide_result_twice();
  copy_byval_at_the_spawn();
  spawn_indirectly_detach_and_cancel();
  wait_in_other_ways();
  LLVMBuildRet(b, LLVMConstNull(i32));

  char *message;
  if (LullLowerModule(module, "strict;verify", words[2][0] - '0', NULL, &message))
    return fprintf(stderr, "%s\n", message), EXIT_FAILURE;
  return LLVMPrintModuleToFile(module, "-", &message);
}
