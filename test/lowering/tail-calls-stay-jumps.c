// Tail calls through pointers, which the optimiser turns into jumps, stay jumps; forced ones do at
// every level. Either chain is far deeper than any stack.
// RUN: %cc -O0 -DTAIL='__attribute__((musttail))' %s -o %t && %t | %check-output
// RUN: %cc -O2 -DTAIL='__attribute__((musttail))' %general %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 7500001
// OUT: task 2: 7500002
#include "Inputs/interleave.h"

#include <stdio.h>

#ifndef TAIL
#define TAIL
#endif

static long even(long left, long total);
static long (*volatile back)(long, long) = even;

__attribute__((noinline)) static long odd(long left, long total) {
  if (left % 1000000 == 1)
    lull_yield();
  TAIL return back(left - 1, total + 2);
}

static long even(long left, long total) {
  if (left == 0)
    return total;
  TAIL return odd(left - 1, total + 1);
}

static void work(int id) { printf("task %d: %ld\n", id, even(5000000, id)); }
