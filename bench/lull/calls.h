/* The rows that are only calls, for both APIs. Include tasks.h or tasks.hpp first.
 * -DINLINABLE lets the chain inline, as cxx20-inline and tokio-inline do. */
#pragma once

#include "../harness.h"

#ifdef INLINABLE
#define CHAIN_LINK
#else
#define CHAIN_LINK NOINLINE
#endif

static volatile bool leaf_suspends;

/* Without disable_tail_calls, half of the calls become a loop. */
NOINLINE __attribute__((disable_tail_calls)) static u64 fib(u64 k) {
  if (k < 2) {
    if (__builtin_expect(leaf_suspends, 0))
      YIELD();
    return k;
  }
  u64 a = fib(k - 1);
  return a + fib(k - 2);
}

static u64 run_fib(u64 n) { return fib(n); }

CHAIN_LINK static u64 level1(u64 x) {
  if (__builtin_expect(leaf_suspends, 0))
    YIELD();
  return x * 31 + 1;
}
#define LEVEL(k, below)                                                                            \
  CHAIN_LINK static u64 level##k(u64 x) { return level##below(x) * 31 + k; }
LEVEL(2, 1)
LEVEL(3, 2)
LEVEL(4, 3)
LEVEL(5, 4)
LEVEL(6, 5)
LEVEL(7, 6)
LEVEL(8, 7)

static u64 run_chain(u64 n) {
  u64 sum = 0;
  for (u64 i = 0; i < n; ++i)
    sum += level8(i);
  return sum;
}
static u64 run_chain_suspend(u64 n) {
  leaf_suspends = true;
  return run_chain(n);
}

NOINLINE static u64 descend(u64 depth, u64 n) {
  return depth > 1 ? descend(depth - 1, n) * 31 + depth : yield_times(0, n);
}

static u64 run_deep_resume(u64 n) { return descend(64, n); }
