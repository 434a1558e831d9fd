/* For garbage collectors that scan conservatively and move nothing. Include <lull/lull.h>. */
#ifndef LULL_GC_H
#define LULL_GC_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any thread that uses Lull may call these functions, which must not wait. */
typedef struct lull_allocator {
  /* A block that is aligned to 16 bytes and stays until it is released; null is fatal. It may
   * start a collection. */
  void *(*allocate)(size_t size, void *context);
  /* It must not start a collection. */
  void (*release)(void *block, size_t size, void *context);
  void *context;
} lull_allocator;

/* Makes the allocator supply all memory for frames, pinned locals, tasks and channels, in every
 * thread. Fatal once any of those exists. A `main` that waits is already a task, so call this from
 * a `main` that then calls lull_run. */
LULL_API void lull_set_allocator(lull_allocator allocator);

typedef void (*lull_range_visitor)(void *begin, void *end, void *context);

/* Reports each range in which Lull may hold the program's values for this thread: frames, pinned
 * locals, tasks' arguments and results, the items of lull_channels, and every native stack but the
 * running one. A pointer in a range is as aligned as it was in the program. A range may also hold
 * dead and uninitialised words.
 *
 * It takes no lock and allocates nothing. Call it from a task, from outside any, or from
 * `allocate`. The visitor must not call Lull. */
LULL_API void lull_visit_roots(lull_range_visitor visit, void *context);

typedef void (*lull_stack_hook)(void *low, void *high, void *context);

/* With liblull_stacks, a thread may move to another native stack. The hook is called on that thread
 * just before, with the new stack's bounds; it must not call Lull or start a collection. Set it
 * before other threads use Lull. Null removes it. */
LULL_API void lull_set_stack_hook(lull_stack_hook hook, void *context);

#ifdef __cplusplus
}
#endif

#endif
