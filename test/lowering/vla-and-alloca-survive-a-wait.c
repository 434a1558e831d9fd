// Variable-length arrays and alloca blocks keep their contents across waits, and one that lives
// wholly between two waits just works (llvm#75934, llvm#65858).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1 across: 10045
// OUT: task 2 across: 12155
// OUT: task 1 between: 670
// OUT: task 2 between: 891
// OUT: task 1 chain: 54321
// OUT: task 2 chain: 654321
#include "Inputs/interleave.h"

#include <alloca.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) static long sum(const int *cells, int count) {
  long total = 0;
  while (count--)
    total += *cells++;
  return total;
}

__attribute__((always_inline)) static inline long squares(int count) {
  int cells[count];
  for (int i = 0; i < count; i++)
    cells[i] = i * i;
  return sum(cells, count);
}

__attribute__((noinline)) static long across(int count) {
  int cells[count];
  for (int i = 0; i < count; i++) {
    cells[i] = count * 100 + i;
    if (i % 4 == 0)
      lull_yield();
  }
  return sum(cells, count);
}

__attribute__((noinline)) static long between(int count) {
  lull_yield();
  long total = squares(count);
  lull_yield();
  return total + squares(count + 1);
}

struct link {
  struct link *next;
  int value;
};

__attribute__((noinline)) static long chain(int count) {
  struct link *head = NULL;
  for (int i = 1; i <= count; i++) {
    struct link *link = alloca(sizeof *link);
    *link = (struct link){head, i};
    head = link;
    lull_yield();
  }
  long digits = 0;
  for (; head; head = head->next)
    digits = digits * 10 + head->value;
  return digits;
}

static void work(int id) {
  printf("task %d across: %ld\n", id, across(9 + id));
  printf("task %d between: %ld\n", id, between(9 + id));
  printf("task %d chain: %ld\n", id, chain(4 + id));
}
