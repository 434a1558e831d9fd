/* Shows what this thread's tasks are doing. Include <lull/lull.h>. */
#ifndef LULL_DEBUG_H
#define LULL_DEBUG_H

#include "task.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names the task in reports and traces until it finishes. The name is copied, and a null one
 * removes it. A null task means the running one. */
LULL_API void lull_task_set_name(lull_task *task, const char *name);

/* The task's name, or null. It is valid until the task is renamed or finishes. A null task means
 * the running one. */
LULL_API const char *lull_task_name(lull_task *task);

/* Prints every unfinished task: what it waits on and its backtrace. Tasks that wait in the same
 * place are grouped. */
LULL_API void lull_dump_tasks(FILE *out);

/* Prints the running task's backtrace, and returns 0 even if it is cancelled. The task suspends so
 * that its callers get frames, and resumes before any other task runs. */
LULL_WAITS int lull_dump_backtrace(FILE *out);

typedef struct lull_counters {
  /* Since the thread began. */
  uint64_t tasks_spawned;
  uint64_t rounds;
  uint64_t turns;
  uint64_t suspensions;
  /* The suspensions that kept a native stack. */
  uint64_t stacks_kept;

  /* Now. */
  size_t live_tasks;
  /* Frames, pinned locals, names and the records of waits; not the tasks themselves. */
  size_t frame_bytes;
  size_t live_stacks;
} lull_counters;

/* It walks the pools' free lists, so it is for reports and not for hot paths. */
LULL_API lull_counters lull_read_counters(void);

/* Writes each turn and wake from now on to the file, in the Chrome trace format. Returns 0, -EBUSY
 * if this thread is tracing already, or another negative errno. */
LULL_API int lull_trace_start(const char *path);

/* Ends the trace, if there is one. Returns 0, or a negative errno if it could not all be written.
 */
LULL_API int lull_trace_stop(void);

#ifdef __cplusplus
}
#endif

#endif
