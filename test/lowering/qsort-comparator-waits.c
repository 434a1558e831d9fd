// A comparator may wait beneath qsort: the task keeps its native stack and the other tasks go on.
// RUN: %cc-stacks -O0 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 100 107 114 121 128 135 142 149
// OUT: task 2: 200 207 214 221 228 235 242 249
// OUT: interleaved: yes
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int last_owner, handovers;
static int sorted[3][8];

static int compare(const void *left, const void *right) {
  int a = *(const int *)left;
  lull_yield();
  int b = *(const int *)right;
  handovers += last_owner != a / 100;
  last_owner = a / 100;
  return (a > b) - (a < b);
}

static void work(int id) {
  static int finished;
  int values[8];
  for (int i = 0; i < 8; i++)
    values[i] = id * 100 + (i * (2 * id + 1) + 3) % 8 * 7;
  lull_yield();
  qsort(values, 8, sizeof *values, compare);
  lull_yield();
  for (int i = 0; i < 8; i++)
    sorted[id][i] = values[i];
  if (++finished < 2)
    return;
  for (int owner = 1; owner <= 2; owner++) {
    printf("task %d:", owner);
    for (int i = 0; i < 8; i++)
      printf(" %d", sorted[owner][i]);
    printf("\n");
  }
  printf("interleaved: %s\n", handovers > 4 ? "yes" : "no");
}
