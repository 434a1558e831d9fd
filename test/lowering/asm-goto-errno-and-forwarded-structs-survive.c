// An asm goto's output and a struct that a forced tail call forwards survive a wait, and the errno
// that a resumed callee sets reaches its suspended caller.
// REQUIRES: x86_64
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: jumped -2, forwarded 11 22 33, errno 41
// OUT: task 2: jumped 3, forwarded 12 24 36, errno 42
#include "Inputs/interleave.h"

#include <errno.h>
#include <stdio.h>

__attribute__((noinline)) static int jump_if_odd(int value) {
  int next;
  __asm__ goto("leal 1(%1), %0\n testl $1, %1\n jnz %l2" : "=&r"(next) : "r"(value) : "cc" : odd);
  lull_yield();
  return next;
odd:
  lull_yield();
  return -next;
}

struct triple {
  long a, b, c;
};

static long seen[3][3];

__attribute__((noinline)) static int record(struct triple cells, int id) {
  lull_yield();
  seen[id][0] = cells.a, seen[id][1] = cells.b, seen[id][2] = cells.c;
  return 0;
}

__attribute__((noinline)) static int forward(struct triple cells, int id) {
  cells.a += id;
  lull_yield();
  cells.b += 2L * id, cells.c += 3L * id;
  __attribute__((musttail)) return record(cells, id);
}

__attribute__((noinline)) static long double fail(int id) {
  char large[100000];
  __asm__ volatile("" : : "r"(large) : "memory");
  lull_yield();
  errno = 40 + id;
  return -1;
}

static void work(int id) {
  int jumped = jump_if_odd(id);
  forward((struct triple){10, 20, 30}, id);
  int error = fail(id) < 0 ? errno : 0;
  printf("task %d: jumped %d, forwarded %ld %ld %ld, errno %d\n", id, jumped, seen[id][0],
         seen[id][1], seen[id][2], error);
}
