// A variadic function that has finished with its arguments before it waits needs no native stack.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 1 2 3 4 5 6 7 0.5 end
// OUT: task 2: 1 2 3 4 5 6 14 1 end
#include "Inputs/interleave.h"

#include <stdarg.h>
#include <stdio.h>

static int print_later(const char *format, ...) {
  char line[80];
  va_list fields;
  va_start(fields, format);
  int length = vsnprintf(line, sizeof line, format, fields);
  va_end(fields);
  lull_yield();
  return puts(line) + length;
}

static void work(int id) {
  print_later("task %d: %d %d %d %d %d %d %d %g %s", id, 1, 2, 3, 4, 5, 6, 7 * id, id / 2.0, "end");
}
