// What a burst of a million tasks took serves later tasks of another size, and in the end goes back
// to the allocator.
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: larger frames reused the burst's memory: yes
// OUT: returned when idle: yes
// OUT: returned when the run ends: yes
// OUT: kept handle gives 7
#include "Inputs/support.h"

#include <malloc.h>

static lull_future go;

static void *small(void *arg) {
  lull_await(&go);
  return arg;
}

static void *large(void *arg) {
  volatile char buffer[1000];
  buffer[(uintptr_t)arg] = 1;
  lull_await(&go);
  return (void *)(uintptr_t)buffer[(uintptr_t)arg];
}

// Returns the heap bytes in use at the burst's height.
static size_t burst(lull_fn fn, int tasks) {
  lull_future_reset(&go);
  for (int i = 0; i < tasks; i++)
    lull_task_drop(lull_spawn(fn, (void *)(uintptr_t)(i % 1000)));
  lull_yield();
  size_t height = mallinfo2().uordblks;
  lull_future_complete(&go);
  lull_yield();
  return height;
}

static size_t first;

static bool is_returned(void) { return mallinfo2().uordblks < first / 20; }

static void *bursts(void *arg) {
  first = burst(small, 1000000);
  size_t second = burst(large, (int)(first / 1200));
  printf("larger frames reused the burst's memory: %s\n", yes(second < first + first / 4));
  lull_sleep(200 * MS);
  printf("returned when idle: %s\n", yes(is_returned()));
  burst(small, 300000);
  return lull_spawn(small, (void *)7);
}

static void *join(void *task) { return finish(task); }

int main(void) {
  lull_task *kept = lull_run(bursts, NULL);
  printf("returned when the run ends: %s\n", yes(is_returned()));
  lull_run(small, NULL);
  printf("kept handle gives %d\n", (int)(intptr_t)lull_run(join, kept));
  return 0;
}
