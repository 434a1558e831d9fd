// A logger may wait while it holds a va_list: arguments in registers and on the stack all arrive.
// RUN: %cc-stacks -O0 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %general %s -o %t && %t | %check-output
// OUT: log: task1 1 1.5
// OUT: log: task2 2 2.5
// OUT: log: task1 1 2 3 4 5 6 7 8 9 0.25 end
// OUT: log: task2 2 2 3 4 5 6 7 8 18 0.5 end
#include "Inputs/interleave.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

static void write_fields(const char *kinds, va_list fields) {
  char line[128];
  int length = 0;
  for (; *kinds; kinds++) {
    lull_yield();
    size_t room = sizeof line - (size_t)length;
    if (*kinds == 'i')
      length += snprintf(line + length, room, " %d", va_arg(fields, int));
    if (*kinds == 'f')
      length += snprintf(line + length, room, " %g", va_arg(fields, double));
    if (*kinds == 's')
      length += snprintf(line + length, room, " %s", va_arg(fields, const char *));
  }
  printf("log:%s\n", line);
}

static void log_fields(const char *kinds, ...) {
  va_list fields;
  va_start(fields, kinds);
  write_fields(kinds, fields);
  va_end(fields);
}

static void work(int id) {
  char name[] = {'t', 'a', 's', 'k', (char)('0' + id), 0};
  log_fields("sif", name, id, id + 0.5);
  log_fields("siiiiiiiiifs", name, id, 2, 3, 4, 5, 6, 7, 8, 9 * id, id / 4.0, "end");
}
