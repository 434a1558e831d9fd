/* For a program whose `main` is in harness.c. It runs as `PROGRAM WORKLOAD N [SIZE]`. */
#ifndef LULL_BENCH_HARNESS_H
#define LULL_BENCH_HARNESS_H

#include "measure.h"

#ifdef __cplusplus
extern "C" {
#endif

struct workload {
  const char *name;
  /* Does `n` operations and returns a checksum. With Lull, it runs inside a task. */
  u64 (*run)(u64 n);
};

/* The program defines this, and ends it with a null name. */
extern const struct workload workloads[];

/* SIZE: the workload's depth, width or number of tasks. */
extern u64 workload_size;

/* Leaves the set-up so far out of the time. */
void restart_clock(void);

/* Makes the figure these bytes over N, in place of the time. */
void report_bytes(u64 bytes);

#ifdef __cplusplus
}
#endif

#endif
