// A local that is reachable only through a stored pointer keeps its address and value across a wait,
// also when one path out of its scope ends in abort (llvm#41087, llvm#86580).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 601
// OUT: task 2: 302
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long *published[3];

__attribute__((noinline)) static void bump_neighbour(int id) { *published[3 - id] += 100 * id; }

__attribute__((noinline)) static long lend(int id) {
  long counter = id;
  published[id] = &counter;
  for (int turn = 0; turn < 3; turn++) {
    if (lull_yield() != 0)
      abort();
    bump_neighbour(id);
  }
  lull_yield();
  return *published[id];
}

static void work(int id) { printf("task %d: %ld\n", id, lend(id)); }
