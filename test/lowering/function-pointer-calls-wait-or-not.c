// One indirect call site reaches callees that wait, callees that do not, and the runtime's own
// lull_yield (WebAssembly/binaryen#5494).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1 stage 0: 3
// OUT: task 1 stage 1: 9
// OUT: task 2 stage 0: 5
// OUT: task 2 stage 1: 15
// OUT: task 1 stage 2: 90
// OUT: task 1 stage 3: 270
// OUT: task 2 stage 2: 240
// OUT: task 2 stage 3: 720
// OUT: task 1 stage 4: 541
// OUT: task 2 stage 4: 1441
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

static long doubled(long value) { return value * 2; }

static long slow_increment(long value) {
  lull_yield();
  return value + 1;
}

static int (*volatile give_way)(void) = lull_yield;

static long slow_square(long value) {
  int first = give_way();
  int second = give_way();
  return value * value + first + second;
}

static long (*volatile stages[])(long) = {slow_increment, doubled, slow_square, doubled,
                                          slow_increment};

__attribute__((noinline)) static long apply(long (*stage)(long), long value) {
  return stage(value) + value;
}

static void work(int id) {
  long value = id;
  for (int i = 0; i < 5; i++) {
    value = apply(stages[i], value);
    printf("task %d stage %d: %ld\n", id, i, value);
  }
}
