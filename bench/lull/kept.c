/* Tasks that yield beneath qsort, which was not lowered, and so keep their native stacks. */
#include "tasks.h"

/* Sorting two items compares once. Both point to the sum. */
static int compare_slowly(const void *first, const void *second) {
  u64 *sum = *(u64 *const *)first;
  *sum = yield_times(*sum, rounds_each);
  return 0;
}

static void *sorter(void *id) {
  u64 sum = (u64)id, *items[] = {&sum, &sum};
  qsort(items, 2, sizeof *items, compare_slowly);
  return (void *)sum;
}

static u64 run_yield(u64 n) { return run_crowd(sorter, workload_size, n); }

const struct workload workloads[] = {{"yield", run_yield}, {NULL, NULL}};
