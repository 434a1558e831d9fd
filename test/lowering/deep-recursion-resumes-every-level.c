// A recursion 3,000 deep suspends at the bottom and on the way back up, and every level gets its own
// values back, at -O0 too (rust-lang/rust#73624, llvm#42853).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 938ffc9c
// OUT: task 2: 51c9af73
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) static uint32_t descend(uint32_t seed, int depth) {
  if (depth == 0) {
    for (int turn = 0; turn < 1000; turn++)
      lull_yield();
    return seed;
  }
  uint32_t mine = seed * 1664525u + 1013904223u;
  uint32_t below = descend(mine, depth - 1);
  if (depth % 1000 == 0)
    lull_yield();
  return (below << 5 | below >> 27) ^ (mine + (uint32_t)depth);
}

static void work(int id) { printf("task %d: %08x\n", id, descend((uint32_t)id, 3000)); }
