// Variable-length arrays in a loop are released each time round, and so is everything at the end.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: total 10000, held under 64 KiB, left 0
#include <lull/lull.h>

#include <stdio.h>
#include <string.h>

static size_t most;

static void *root(void *unused) {
  long total = 0;
  for (int turn = 0; turn < 10000; turn++) {
    char cells[1 + turn * 7 % 30000];
    memset(cells, 1, sizeof cells);
    __asm__ volatile("" : : "r"(cells) : "memory");
    lull_yield();
    total += cells[sizeof cells - 1];
    size_t held = turn % 100 == 0 ? lull_read_counters().frame_bytes : 0;
    most = held > most ? held : most;
  }
  return (void *)total;
}

int main(void) {
  long total = (long)lull_run(root, NULL);
  printf("total %ld, held %s 64 KiB, left %zu\n", total, most < 65536 ? "under" : "over",
         lull_read_counters().frame_bytes);
}
