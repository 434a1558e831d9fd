// Locals aligned to 64 and 512 bytes stay aligned, and vector values stay whole, across waits
// (llvm#56671, llvm#53148).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 0 faults
// OUT: task 2: 0 faults
// OUT: task 1: 104 40 48 96, 5.0625 -8
// OUT: task 2: 400 192 176 352, 15.1875 -32
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int ints8 __attribute__((vector_size(32)));
typedef double doubles2 __attribute__((vector_size(16)));

__attribute__((noinline)) static int misalignment(const void *p, uintptr_t to) {
  volatile uintptr_t address = (uintptr_t)p;
  return (int)(address % to);
}

__attribute__((noinline)) static int aligned_levels(int id, int depth) {
  char odd[3] = {1, 2, (char)depth};
  _Alignas(64) unsigned char line[64];
  _Alignas(512) unsigned char sector[512];
  memset(line, id, sizeof line);
  memset(sector, id + depth, sizeof sector);
  int faults = misalignment(line, 64) + misalignment(sector, 512) + misalignment(odd, 1);
  lull_yield();
  if (depth)
    faults += aligned_levels(id, depth - 1);
  faults += misalignment(line, 64) + misalignment(sector, 512) + (odd[2] != depth);
  for (int i = 0; i < 512; i++)
    faults += (sector[i] != id + depth) + (line[i % 64] != id);
  return faults;
}

__attribute__((noinline)) static void vectors(int id) {
  ints8 lanes = (ints8){1, 2, 3, 4, 5, 6, 7, 8} * id;
  doubles2 pair = {id, -0.5 * id};
  for (int turn = 0; turn < 3 + id; turn++) {
    lull_yield();
    lanes += __builtin_shufflevector(lanes, lanes, 7, 0, 1, 2, 3, 4, 5, 6);
    pair *= (doubles2){1.5, 2};
  }
  printf("task %d: %d %d %d %d, %g %g\n", id, lanes[0], lanes[3], lanes[4], lanes[7], pair[0],
         pair[1]);
}

static void work(int id) {
  printf("task %d: %d faults\n", id, aligned_levels(id, 5));
  vectors(id);
}
