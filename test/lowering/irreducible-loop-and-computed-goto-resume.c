// A wait resumes at the right place in a loop with two entries and in an interpreter that jumps
// through a static table of labels.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1 interpreter: 215
// OUT: task 2 interpreter: 264
// OUT: task 1 loop: 2539
// OUT: task 2 loop: 1338
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) static unsigned two_entries(unsigned a, int start_in_middle) {
  unsigned b = 7, steps = 0;
  if (start_in_middle)
    goto middle;
top:
  a = a * 3 + b;
  lull_yield();
  if (++steps > 8)
    return a ^ b;
middle:
  b += a >> 1;
  if (b & 1)
    lull_yield();
  if (++steps <= 8)
    goto top;
  return a + b;
}

enum { PUSH, ADD, MULTIPLY, PAUSE, HALT };

__attribute__((noinline)) static long interpret(const unsigned char *code) {
  static void *const handlers[] = {&&push, &&add, &&multiply, &&pause, &&halt};
  long stack[8], *top = stack;
  void *next;
  goto *handlers[*code++];
push:
  *top++ = *code++;
  goto *handlers[*code++];
add:
  top--, top[-1] += *top;
  goto *handlers[*code++];
multiply:
  lull_yield();
  top--, top[-1] *= *top;
  goto *handlers[*code++];
pause:
  next = handlers[*code++];
  lull_yield();
  goto *next;
halt:
  return top[-1];
}

static void work(int id) {
  const unsigned char code[] = {PUSH, id + 2, PAUSE,  PUSH,     40,    PAUSE,
                                ADD,  PUSH,   id + 4, MULTIPLY, PAUSE, HALT};
  printf("task %d interpreter: %ld\n", id, interpret(code));
  printf("task %d loop: %u\n", id, two_entries(id, id == 2));
}
