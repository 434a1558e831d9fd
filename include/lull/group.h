/* Tasks that end before their scope does. Include <lull/lull.h>.
 *
 * When a caller of these waits is cancelled, it cancels its children, still waits for them, fills
 * the results and returns -ECANCELED. A child that never ran has a null result. */
#ifndef LULL_GROUP_H
#define LULL_GROUP_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A set of unfinished tasks of one loop. Zero bytes mean empty. It must not move or end until
 * lull_group_wait has returned. The fields are private. */
typedef struct lull_group {
  uintptr_t waiters;
  struct lull_member *oldest, *newest;
  size_t size;
  bool cancelled;
} lull_group;

/* Spawns fn(arg) as a child. Children may spawn into their own group. */
LULL_API void lull_group_spawn(lull_group *group, lull_fn fn, void *arg);

/* Makes the task a child, unless it has finished. The handle stays the caller's, to join or to drop
 * at any time. Use it with lull_spawn_owned for a child that owns its argument. */
LULL_API void lull_group_add(lull_group *group, lull_task *task);

/* Cancels every child, oldest first, and each one that is added later. */
LULL_API void lull_group_cancel(lull_group *group);

/* The number of children that have not finished. */
LULL_API size_t lull_group_size(const lull_group *group);

/* Waits until the group has no unfinished child, whatever it returns. */
LULL_WAITS int lull_group_wait(lull_group *group);

/* Spawns each fns[i](args[i]), waits for all, and stores their values in input order. `args` may be
 * null. */
LULL_WAITS int lull_concurrent(size_t n, const lull_fn *fns, void *const *args, void **results);

/* The same, but the first child to finish cancels the others. Returns that child's index once all
 * have finished, or -EINVAL if n is 0. A loser's value is stored too, since it may own something.
 */
LULL_WAITS int lull_race(size_t n, const lull_fn *fns, void *const *args, void **results);

/* Runs fn(arg) as a child and stores its value. If it has not finished after `ns`, this cancels it,
 * waits for it, still stores its value, and returns -ETIMEDOUT. */
LULL_WAITS int lull_timeout(int64_t ns, lull_fn fn, void *arg, void **result);

#ifdef __cplusplus
}
#endif

#endif
