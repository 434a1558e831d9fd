// A task may wait between setjmp and longjmp: it keeps its native stack, and waits as usual afterwards.
// RUN: %cc-stacks -O0 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 1147
// OUT: task 2: 2147
#include "Inputs/interleave.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) static int dig(jmp_buf escape, int depth, int code) {
  lull_yield();
  if (depth == 0)
    longjmp(escape, code);
  return dig(escape, depth - 1, code + 1) * 2;
}

__attribute__((noinline)) static int retry(int id) {
  jmp_buf escape;
  volatile int trail = id;
  switch (setjmp(escape)) {
  case 0:
    trail = trail * 10 + 1;
    return dig(escape, 3, 1);
  case 4:
    trail = trail * 10 + 4;
    return dig(escape, 2, 5);
  case 7:
    lull_yield();
    return trail * 10 + 7;
  default:
    return -1;
  }
}

static void work(int id) {
  lull_yield();
  int trail = retry(id);
  lull_yield();
  printf("task %d: %d\n", id, trail);
}
