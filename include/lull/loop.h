/* Lets a host's event loop drive this thread's tasks. Include <lull/lull.h>.
 *
 * Spawn tasks, then repeat: wait until lull_loop_fd is readable or lull_loop_timeout has passed,
 * and call lull_loop_step. */
#ifndef LULL_LOOP_H
#define LULL_LOOP_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gathers events without sleeping and runs one round. Returns whether unfinished tasks remain.
 * It reports no deadlock, since the host may yet wake them. Fatal inside a task. */
LULL_API bool lull_loop_step(void);

/* How long the host may wait before the next step: 0 if a task is ready, -1 for no limit. Call it
 * just before each wait, because any spawn or wake changes it. */
LULL_API int64_t lull_loop_timeout(void);

/* A descriptor that is readable when descriptors or other threads have work for the next step, or a
 * negative errno. It stays the same, and the loop owns it. */
LULL_API int lull_loop_fd(void);

#ifdef __cplusplus
}
#endif

#endif
