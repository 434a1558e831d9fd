/* What a language needs to give tasks typed arguments, results and errors, as <lull/lull.hpp> does.
 * Include <lull/lull.h>. */
#ifndef LULL_BINDING_H
#define LULL_BINDING_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LULL_ALLOCATE_ALIGNMENT 16

/* At least one byte from the pools that hold this thread's frames, aligned as above. Never null.
 * Release it on the same thread, before that ends, with the same size. */
LULL_API LULL_NODISCARD void *lull_allocate(size_t size);
LULL_API void lull_release(void *block, size_t size);

/* Returns fn(arg), for a `fn` that does not wait. The call is no await point even if `fn` makes
 * indirect calls that look like some, so the caller's frame needs no state for it. */
LULL_API void *lull_call_plain(lull_fn fn, void *arg);

/* The running task, or null outside any. It is no new handle, so do not drop it. */
LULL_API lull_task *lull_current_task(void);

/* Whether the running task's handle was dropped. If so, nobody will take its value, and it must
 * itself release what that owns. */
LULL_API bool lull_detached(void);

/* Says that the value which the running task will return stands for an error. Only lull_task_take
 * tells the difference. */
LULL_API void lull_mark_failed(void);

/* A task that never ran has failed, with a null value. */
typedef enum lull_outcome_kind { LULL_RETURNED, LULL_FAILED, LULL_UNFINISHED } lull_outcome_kind;

typedef struct lull_outcome {
  void *value;
  lull_outcome_kind kind;
} lull_outcome;

/* If the task has finished, releases the handle and gives its value. It never waits. */
LULL_API LULL_NODISCARD lull_outcome lull_task_take(lull_task *task);

#ifdef __cplusplus
}
#endif

#endif
