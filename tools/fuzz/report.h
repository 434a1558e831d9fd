/* What both harnesses do around a program. */
#pragma once

#include "waits.h"
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { MOST_INSTANCES = 3 };

/* Part of the output, so that a wait that is skipped or repeated shows. */
static uint64_t counted_waits;

/* The process ends with SIGVTALRM, however busy the machine is. */
static void limit_processor_time(int milliseconds) {
  struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &limit, NULL);
}

static void report(const uint64_t *results) {
  for (int i = 0; i < fuzz_instances; ++i)
    printf("instance %d: %" PRIx64 "\n", i, results[i]);
  printf("%" PRIu64 " waits\n", counted_waits);
}
