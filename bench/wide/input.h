/* The one difference between a workload's two builds. Its input is always ready: the lowered build
 * awaits a complete future, and the plain one tests a flag that guards a blocking call. */
#pragma once

#include "../harness.h"

#ifdef PLAIN
#include <sched.h>

#define MAY_WAIT
static volatile int input_is_late;

static inline void wait_for_input(void) {
  if (__builtin_expect(input_is_late, 0))
    sched_yield();
}

static inline void give_way(void) { wait_for_input(); }
#else
#include <lull/lull.h>

#define MAY_WAIT LULL_ASYNC
static lull_future input_arrived;

__attribute__((constructor)) static void deliver_input(void) {
  lull_future_complete(&input_arrived);
}

static inline void wait_for_input(void) {
  if (lull_await(&input_arrived))
    abort();
}

/* Really suspends, unlike its plain twin. */
static inline void give_way(void) {
  if (lull_yield())
    abort();
}
#endif

/* A seeded source of test data. */
static inline unsigned next_random(u64 *state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return (unsigned)(*state >> 33);
}
