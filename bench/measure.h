/* What every C and C++ benchmark program shares. A program runs as `PROGRAM WORKLOAD N` and prints
 * `WORKLOAD FIGURE CHECKSUM`; all programs give the same checksum for the same work. */
#ifndef LULL_BENCH_MEASURE_H
#define LULL_BENCH_MEASURE_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

typedef uint64_t u64;

__attribute__((noreturn)) static inline void die(const char *what) {
  perror(what);
  exit(1);
}

static inline u64 nanos(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (u64)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Timers sleep most of the time, so their cost is the processor time that they take. */
static inline clockid_t clock_for(const char *workload) {
  return strcmp(workload, "timers") == 0 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
}

static inline u64 resident_bytes(void) {
  char line[128], *resident;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file) || !(resident = strchr(line, ' ')))
    die("/proc/self/statm");
  fclose(file);
  return strtoull(resident, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static inline u64 scramble(u64 i) { return i * 0x9E3779B97F4A7C15 >> 33; }

static inline u64 fib_calls(u64 n) {
  u64 a = 1, b = 1;
  while (n--) {
    b += a;
    a = b - a;
  }
  return 2 * a - 1;
}

static inline void print_figure(const char *workload, u64 n, u64 cost, u64 checksum) {
  u64 operations = strcmp(workload, "fib") == 0 ? fib_calls(n) : n;
  printf("%s %.3f %" PRIu64 "\n", workload, (double)cost / (double)operations, checksum);
}

#endif
