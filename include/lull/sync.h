/* Mutexes and semaphores for the tasks of one loop. Include <lull/lull.h>. */
#ifndef LULL_SYNC_H
#define LULL_SYNC_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zero bytes mean unlocked. It is not recursive, may be held across waits, and must not move while
 * it is held. The fields are private. */
typedef struct lull_mutex {
  uintptr_t waiters;
  lull_task *holder;
} lull_mutex;

/* Waits for the lock. Waiters are handed it strictly in the order in which they came. */
LULL_WAITS LULL_NODISCARD int lull_mutex_lock(lull_mutex *mutex);

/* Takes the lock if it is free. */
LULL_API LULL_NODISCARD bool lull_mutex_try_lock(lull_mutex *mutex);

/* Hands the lock to the oldest waiter, or frees it. Any task may call this; on a free mutex it is
 * fatal. */
LULL_API void lull_mutex_unlock(lull_mutex *mutex);

/* Zero bytes mean no permits. It must not move while a task waits. The fields are private. */
typedef struct lull_semaphore {
  uintptr_t waiters;
  size_t permits;
} lull_semaphore;

/* Waits for one permit. Waiters are handed theirs strictly in the order in which they came. */
LULL_WAITS LULL_NODISCARD int lull_semaphore_acquire(lull_semaphore *semaphore);

/* Takes one permit if one is free. */
LULL_API LULL_NODISCARD bool lull_semaphore_try_acquire(lull_semaphore *semaphore);

/* Adds permits, handing them to waiters first. This also gives a new semaphore its permits. */
LULL_API void lull_semaphore_release(lull_semaphore *semaphore, size_t permits);

/* The permits that are free now. */
LULL_API size_t lull_semaphore_permits(const lull_semaphore *semaphore);

#ifdef __cplusplus
}
#endif

#endif
