// A struct passed by value keeps its bytes and alignment across a wait, and a struct result that is
// filled on both sides of a wait reaches the caller (llvm#159571, ziglang/zig#3190).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 100 0 9 from 1 10 100
// OUT: task 2: 200 1 19 from 2 20 200
// OUT: task 1: 7133
// OUT: task 2: 14233
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

struct triple {
  long a, b, c;
};
struct wide {
  char tag;
  __int128 value;
  long tail;
};

__attribute__((noinline)) static int misalignment(const void *p, uintptr_t to) {
  volatile uintptr_t address = (uintptr_t)p;
  return (int)(address % to);
}

__attribute__((noinline)) struct triple rotate(struct triple in) {
  struct triple out;
  out.a = in.b;
  in.b = -1;
  lull_yield();
  out.b = in.c;
  lull_yield();
  out.c = in.a + in.b;
  return out;
}

__attribute__((noinline)) struct triple rotate_twice(struct triple in) {
  return rotate(rotate(in));
}

__attribute__((noinline)) long high_half(char pad, struct triple before, struct wide w) {
  lull_yield();
  return (long)(w.value >> 64) + w.tag + w.tail + before.c + pad + 1000000 * misalignment(&w, 16);
}

static void work(int id) {
  struct triple mine = {id, 10 * id, 100 * id};
  struct triple turned = rotate_twice(mine);
  printf("task %d: %ld %ld %ld from %ld %ld %ld\n", id, turned.a, turned.b, turned.c, mine.a,
         mine.b, mine.c);
  printf("task %d: %ld\n", id,
         high_half(1, mine, (struct wide){2, (__int128)(7000 * id) << 64, 30}));
}
