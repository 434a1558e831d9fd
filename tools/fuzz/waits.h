/* What a random program and its harness share. A plain build has the same source: its harness
 * supplies waits that return at once. */
#pragma once

#include <lull/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The program defines these. Instances run interleaved, so several need a program without globals.
 */
extern const int fuzz_instances;
LULL_ASYNC uint64_t fuzz_main(uint64_t instance);

/* Suspends never, once or twice, up to two calls deep. */
LULL_ASYNC int fuzz_wait(void);

/* A future that is complete, or will be in the next round. */
lull_future *fuzz_future(void);

#ifdef __cplusplus
}
#endif
