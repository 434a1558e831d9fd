// Addresses made from a local (hoisted out of a loop, selected, one past the end, turned into an integer)
// still name that local after a wait (llvm#149604, llvm#49918, dotnet/runtime#133588).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1 hoisted: 1290
// OUT: task 2 hoisted: 2490
// OUT: task 1 integer: 8
// OUT: task 2 integer: 10
// OUT: task 1 selected: 141725
// OUT: task 2 selected: 157830
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

struct view {
  const int *first, *second;
};

__attribute__((noinline)) static int add_view(struct view v) { return *v.first + *v.second; }

// The two locals never hold a value across the wait, but their addresses are loop invariant.
__attribute__((noinline)) static int hoisted(int id) {
  int sum = 0;
#pragma clang loop unroll(disable)
  for (int turn = 0; turn < 4; turn++) {
    lull_yield();
    int hundreds = 300 * id, units = 21 + turn;
    sum += add_view((struct view){&hundreds, &units});
  }
  return sum;
}

__attribute__((noinline)) static int through_integer(int index) {
  int cells[8] = {0};
  uintptr_t address = (uintptr_t)cells + (uintptr_t)index * sizeof(int);
  ++*(int *)address;
  lull_yield();
  ++*(int *)address;
  int sum = 0;
  for (int i = 0; i < 8; i++)
    sum += cells[i] * (i + 1);
  return sum;
}

__attribute__((noinline)) static int selected(int id) {
  int odd[5] = {1, 3, 5, 7, 9}, even[5] = {2, 4, 6, 8, 10}, digits = 0;
  int *begin = id & 1 ? odd : even;
  for (int *p = begin + 5; p != begin;) {
    lull_yield();
    digits = digits * 11 + *--p;
  }
  return digits;
}

static void work(int id) {
  printf("task %d hoisted: %d\n", id, hoisted(id));
  printf("task %d integer: %d\n", id, through_integer(id + 2));
  printf("task %d selected: %d\n", id, selected(id));
}
