/* Tasks, cancellation, futures and parks. Include <lull/lull.h>, which states the common rules. */
#ifndef LULL_TASK_H
#define LULL_TASK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
/* Goes in front of a declaration. Calls of the function are await points, and so are the
 * indirect calls that it makes. */
#define LULL_ASYNC __attribute__((annotate("lull-async")))
#else
#define LULL_ASYNC
#endif

#define LULL_API __attribute__((visibility("default")))
#ifdef __cpp_exceptions
/* A wait that cannot throw needs no handler state in its callers' frames. */
#define LULL_WAITS LULL_API __attribute__((nothrow))
#else
#define LULL_WAITS LULL_API
#endif
/* For a wait that calls the program's code in the same task, and lets its exceptions through. */
#define LULL_WAITS_OR_THROWS LULL_API
#define LULL_NODISCARD __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tasks ---- */

typedef void *(*lull_fn)(void *);
typedef struct lull_task lull_task;

/* Runs fn(arg) as a task and returns its value once every task of this thread has finished.
 * It may be called again, but not inside a task. */
LULL_API void *lull_run(lull_fn fn, void *arg);

/* Queues fn(arg) as a new task; the caller continues. Release the handle with lull_task_drop. */
LULL_API LULL_NODISCARD lull_task *lull_spawn(lull_fn fn, void *arg);

/* As lull_spawn, and calls drop(arg) if the task is cancelled before its first turn. */
LULL_API LULL_NODISCARD lull_task *lull_spawn_owned(lull_fn fn, void *arg, void (*drop)(void *));

/* Waits for the task's value, without suspending if it has finished. Any number of tasks may
 * join, any number of times. -ECANCELED means that the joiner was cancelled. */
LULL_WAITS int lull_join(lull_task *task, void **result);

/* Releases the handle. The task runs on, and joins under way still get its value. */
LULL_API void lull_task_drop(lull_task *task);

/* Gives way until the next round, even when cancelled; a cancelled task then gets -ECANCELED. */
LULL_WAITS int lull_yield(void);

/* One yield, then fn(arg). If the yield is cancelled, fn is not called. */
LULL_WAITS_OR_THROWS int lull_lift(lull_fn fn, void *arg, void **result);

/* ---- Cancellation ---- */

/* Fails the task's current wait, and each later one that would suspend, with -ECANCELED. A wait
 * that was already handed its wake still returns 0. A task that has not had its first turn never
 * runs, and its result is null. Cancelling twice does nothing more. */
LULL_API void lull_cancel(lull_task *task);

/* Whether lull_cancel was called on the task, shielded or not. */
LULL_API bool lull_task_cancelled(lull_task *task);

/* Whether lull_cancel was called on the running task, shielded or not. */
LULL_API bool lull_cancelled(void);

/* Waits between these two ignore a cancel, which stays pending. Shields nest. */
LULL_API void lull_shield_begin(void);
LULL_API void lull_shield_end(void);

/* ---- Futures ---- */

/* A flag that tasks of one loop can wait for. Zero bytes mean pending. Embed it beside the value
 * that it announces, and do not move it while a task waits. */
typedef struct lull_future {
  uintptr_t state;
} lull_future;

/* Waits until the future is complete. If it is, this costs a load and a branch. */
LULL_WAITS int lull_await(lull_future *future);

/* Wakes every waiter, oldest first. Completing a complete future does nothing. */
LULL_API void lull_future_complete(lull_future *future);

/* Makes a complete future pending again. It takes back no wake. */
LULL_API void lull_future_reset(lull_future *future);

LULL_API bool lull_future_done(const lull_future *future);

/* ---- Parks and wakers ---- */

/* A park is a one-shot suspension point and belongs to the thread that made it. It has any number
 * of wakers, which any thread may use. A waker may outlive its park, its task and its loop. */
typedef struct lull_park lull_park;
typedef struct lull_waker lull_waker;

/* Release the park with exactly one of lull_park_wait and lull_park_drop. */
LULL_API LULL_NODISCARD lull_park *lull_park_new(void);

/* A new waker for the park. Release it with lull_waker_drop. */
LULL_API LULL_NODISCARD lull_waker *lull_park_waker(lull_park *park);

/* Waits for the wake, without suspending if it has come. Consumes the park whatever it returns. */
LULL_WAITS int lull_park_wait(lull_park *park);

/* Releases a park that no task waits on. Its wakers then wake nothing. */
LULL_API void lull_park_drop(lull_park *park);

/* Makes a park, calls reg(waker, ctx) with a waker that `reg` then owns, and waits on the park.
 * If `reg` throws, the park is dropped. */
LULL_WAITS_OR_THROWS int lull_park_with(void (*reg)(lull_waker *waker, void *ctx), void *ctx);

/* True for the one call that woke a live park: its wait then returns 0, and sees what this thread
 * wrote before the call. Any other call does nothing. The waker is not consumed. Signal handlers
 * must not call it; see lull_signal_open. */
LULL_API bool lull_waker_wake(lull_waker *waker);

/* Whether a wake took effect. False if the waiter was cancelled first, so that a list of waiters
 * can pass the wake on. */
LULL_API bool lull_waker_is_woken(const lull_waker *waker);

/* Another owned handle to the same waker. */
LULL_API LULL_NODISCARD lull_waker *lull_waker_clone(lull_waker *waker);

LULL_API void lull_waker_drop(lull_waker *waker);

/* ---- Blocking calls ---- */

/* Runs fn(arg) on a pool thread while this thread's other tasks go on. A cancel takes effect only
 * while the call is queued: once it has started, the caller waits for it and gets 0 and the result.
 * -EAGAIN means that the pool has no thread and cannot start one. In a forked child, a call that
 * was under way at the fork gives -EOWNERDEAD. */
LULL_WAITS int lull_spawn_blocking(lull_fn fn, void *arg, void **result);

/* Sets how many blocking calls the process runs at once, at least 1; the rest queue, oldest first.
 * The default is 64. Returns the previous limit. */
LULL_API unsigned lull_set_blocking_limit(unsigned threads);

#ifdef __cplusplus
}
#endif

#endif
