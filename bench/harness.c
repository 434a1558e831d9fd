/* Finds the workload that the command line names, times it and prints its figure. With -DPLAIN it
 * needs no Lull. */
#include "harness.h"
#include <stdbool.h>

u64 workload_size = 1;

static const struct workload *chosen;
static u64 operations, checksum, began, bytes_reported;
static bool measures_bytes;

void restart_clock(void) { began = nanos(clock_for(chosen->name)); }

void report_bytes(u64 bytes) {
  measures_bytes = true;
  bytes_reported = bytes;
}

#ifdef PLAIN
static void run_chosen(void) { checksum = chosen->run(operations); }
#else
#include <lull/lull.h>

LULL_ASYNC static void *root_task(void *unused) {
  checksum = chosen->run(operations);
  return NULL;
}

static void run_chosen(void) { lull_run(root_task, NULL); }
#endif

int main(int argc, char **argv) {
  operations = argc == 3 || argc == 4 ? strtoull(argv[2], NULL, 10) : 0;
  if (argc == 4)
    workload_size = strtoull(argv[3], NULL, 10);
  for (chosen = workloads; operations && workload_size && chosen->name; ++chosen) {
    if (strcmp(chosen->name, argv[1]) != 0)
      continue;
    restart_clock();
    run_chosen();
    u64 elapsed = nanos(clock_for(chosen->name)) - began;
    print_figure(chosen->name, operations, measures_bytes ? bytes_reported : elapsed, checksum);
    return 0;
  }
  fprintf(stderr, "usage: %s WORKLOAD N [SIZE]\nworkloads:", argv[0]);
  for (chosen = workloads; chosen->name; ++chosen)
    fprintf(stderr, " %s", chosen->name);
  fprintf(stderr, "\n");
  return 2;
}
