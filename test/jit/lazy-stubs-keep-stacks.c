// A lazy JIT gives out the address of a stub. A function that is entered through one cannot tell
// that its caller was lowered, so its task keeps a stack; without liblull_stacks that is fatal.
// RUN: %emit-ir %s -o - | %opt -passes='lull<context=call>' -o %t.bc
// RUN: clang -shared -Wl,--whole-archive %build/lib/liblull_stacks.a %build/lib/liblull_rt.a -Wl,--no-whole-archive -o %t.so
// RUN: lli -jit-kind=orc -dlopen=%t.so %t.bc | FileCheck %s -DKEPT=none
// RUN: lli -jit-kind=orc-lazy -dlopen=%t.so %t.bc | FileCheck %s -DKEPT=some
// RUN: not --crash lli -jit-kind=orc-lazy -dlopen=%build/lib/liblull_rt.so %t.bc 2>&1 | grep '^lull: a task must suspend'
// RUN: %emit-ir -fPIC %s -o - | %opt -passes='lull<context=call;form=general>' -o %t.bc
// RUN: lli -jit-kind=orc-lazy -dlopen=%t.so %t.bc | FileCheck %s -DKEPT=some
// CHECK:      a0 b0 a1 b1
// CHECK-NEXT: stacks kept: [[KEPT]]
#include <lull/lull.h>

#include <stdio.h>

static void step(const char *name, int turn) {
  lull_yield();
  printf("%s%d ", name, turn);
}

void *work(void *name) {
  step(name, 0);
  step(name, 1);
  return NULL;
}

int main(void) {
  lull_concurrent(2, (lull_fn[]){work, work}, (void *[]){"a", "b"}, NULL);
  printf("\nstacks kept: %s\n", lull_read_counters().stacks_kept ? "some" : "none");
}
