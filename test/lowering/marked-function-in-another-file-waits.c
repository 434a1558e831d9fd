// Functions marked LULL_ASYNC suspend through calls in both directions between two files, and fill
// a buffer that belongs to a suspended caller.
// RUN: %cc -O0 %s %S/Inputs/fill_line.c -o %t && %t | %check-output
// RUN: %cc -O2 %s %S/Inputs/fill_line.c -o %t && %t | %check-output
// RUN: %cc -O2 %general %s %S/Inputs/fill_line.c -o %t && %t | %check-output
// OUT: task 1: abc (3)
// OUT: task 2: NOP (3)
// OUT: task 1: defghi (6)
// OUT: task 2: QRSTUV (6)
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

LULL_ASYNC int fill_line(char *line, int size, int id);
LULL_ASYNC char next_letter(int id);

char next_letter(int id) {
  static int served[3];
  lull_yield();
  return (char)((id == 1 ? 'a' : 'N') + served[id]++);
}

__attribute__((noinline)) static void print_line(int id, int size) {
  char line[16];
  int length = fill_line(line, size, id);
  printf("task %d: %s (%d)\n", id, line, length);
}

static void work(int id) {
  print_line(id, 4);
  print_line(id, 7);
}
