/* Runs a random program's instances as interleaved tasks, beside one that overwrites the native
 * stack and the free frames in every round. */
#include "report.h"
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum { MILLISECONDS = 10000, STACK_BYTES = 16384, LARGEST_BLOCK = 1024 };

static lull_future complete, next_round;
static int running;

static unsigned choose(unsigned count) {
  static uint64_t state;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % count;
}

NOINLINE static int yield_twice(void) {
  int status = lull_yield();
  return status + lull_yield();
}

int fuzz_wait(void) {
  ++counted_waits;
  unsigned choice = choose(4);
  return choice < 2 ? 0 : choice == 2 ? lull_yield() : yield_twice();
}

lull_future *fuzz_future(void) {
  ++counted_waits;
  if (choose(2))
    return &complete;
  lull_future_reset(&next_round);
  return &next_round;
}

static void *(*volatile const fill)(void *, int, size_t) = memset;

NOINLINE static void scribble_on_stack(void) {
  unsigned char junk[STACK_BYTES];
  fill(junk, 0xa5, sizeof junk);
}

/* The block comes from the pools that the program's frames use, and nobody else may touch it. */
NOINLINE static void hold_junk_for_a_round(size_t size) {
  unsigned char junk[size];
  fill(junk, 0x5a, size);
  lull_yield();
  for (size_t i = 0; i < size; ++i)
    if (junk[i] != 0x5a) {
      fprintf(stderr, "another task's local was overwritten\n");
      abort();
    }
}

static void *scribble(void *unused) {
  while (running) {
    scribble_on_stack();
    lull_future_complete(&next_round);
    hold_junk_for_a_round(1 + choose(1 + choose(LARGEST_BLOCK)));
  }
  return NULL;
}

static uint64_t results[MOST_INSTANCES];

static void *run_instance(void *index) {
  results[(uintptr_t)index] = fuzz_main((uintptr_t)index);
  --running;
  return NULL;
}

static void *start(void *unused) {
  for (running = 0; running < fuzz_instances; ++running)
    lull_task_drop(lull_spawn(run_instance, (void *)(uintptr_t)running));
  return scribble(NULL);
}

int main(void) {
  limit_processor_time(MILLISECONDS);
  lull_future_complete(&complete);
  lull_run(start, NULL);
  report(results);
}
