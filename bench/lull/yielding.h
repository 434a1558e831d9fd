/* Loops that only yield, for both APIs. The including file defines YIELD(). */
#pragma once

#include "../harness.h"

static inline u64 yield_times(u64 sum, u64 rounds) {
  for (u64 i = 0; i < rounds; ++i) {
    YIELD();
    sum += i;
  }
  return sum;
}

NOINLINE static u64 fresh(u64 depth, u64 x) {
  if (depth > 1)
    return fresh(depth - 1, x) * 31 + depth;
  YIELD();
  return x;
}

static inline u64 fresh_chains(u64 depth, u64 n) {
  u64 sum = 0;
  for (u64 i = 0; i < n; ++i)
    sum += fresh(depth, i);
  return sum;
}
