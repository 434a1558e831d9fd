/* Runs a random program's instances one after another, with waits that do nothing. */
#include "report.h"

enum { MOST_WAITS = 20000, MILLISECONDS = 100 };

/* A program that waits this often is taken to be endless, like one that runs out of time. */
static int pass(void) {
  static int passed;
  if (++passed > MOST_WAITS)
    raise(SIGVTALRM);
  return 0;
}

int lull_yield(void) { return pass(); }

int lull_await(lull_future *future) { return pass(); }

int fuzz_wait(void) {
  ++counted_waits;
  return pass();
}

lull_future *fuzz_future(void) {
  ++counted_waits;
  return NULL;
}

int main(void) {
  uint64_t results[MOST_INSTANCES] = {0};
  limit_processor_time(MILLISECONDS);
  for (int i = 0; i < fuzz_instances; ++i)
    results[i] = fuzz_main(i);
  report(results);
}
