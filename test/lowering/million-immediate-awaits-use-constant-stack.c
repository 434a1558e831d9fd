// A million awaits that finish at once neither grow the stack nor let another task in, before and
// after a real suspension (llvm#42853, swiftlang/swift#91940).
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 2000001, interrupted 0 times
// OUT: task 2: 2000002, interrupted 0 times
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

static lull_future ready;
static int last_to_run;

__attribute__((noinline)) static long step(long value) { return value + 1 + lull_await(&ready); }

static void work(int id) {
  lull_future_complete(&ready);
  long count = id;
  int interruptions = 0;
  for (int burst = 0; burst < 2; burst++) {
    last_to_run = id;
    for (int i = 0; i < 1000000; i++)
      count = step(count);
    interruptions += last_to_run != id;
    lull_yield();
  }
  printf("task %d: %ld, interrupted %d times\n", id, count, interruptions);
}
