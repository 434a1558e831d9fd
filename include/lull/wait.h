/* Time, descriptors, signals, and waiting for the first of several things. Include <lull/lull.h>.
 */
#ifndef LULL_WAIT_H
#define LULL_WAIT_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Time ---- */

/* The monotonic clock, or this thread's virtual one. */
LULL_API int64_t lull_now(void);

/* Waits for at least `ns`. Sleepers wake in order of deadline, then of age. */
LULL_WAITS int lull_sleep(int64_t ns);

/* Waits until lull_now() >= time. */
LULL_WAITS int lull_sleep_until(int64_t time);

/* For tests. While on, this thread's clock stands still until the loop is idle, and then jumps to
 * the next deadline. Descriptors that are ready go first, and a blocking call holds the jump back.
 * Turning it off resumes from the virtual time, so lull_now never goes back. */
LULL_API void lull_set_virtual_clock(bool on);

/* ---- Waits ---- */

/* Something to wait for. It is a plain value that owns nothing and may be used many times. */
typedef struct lull_wait {
  const struct lull_wait_kind *kind;
  int64_t subject;
} lull_wait;

/* Never satisfied, as is a lull_wait of zero bytes. */
LULL_API lull_wait lull_wait_never(void);

/* Satisfied when a read, or a write, would not block: also on hang-up, on error, and always for a
 * regular file. Waiting reads and writes nothing. Any number of tasks may wait on one descriptor.
 * These waits may wake spuriously, so make the descriptor non-blocking. */
LULL_API lull_wait lull_wait_read(int fd);
LULL_API lull_wait lull_wait_write(int fd);

/* Satisfied when the future is complete. */
LULL_API lull_wait lull_wait_future(lull_future *future);

/* Satisfied when the task has finished. */
LULL_API lull_wait lull_wait_task(lull_task *task);

/* Satisfied when the park is woken. The park is not consumed, so release it afterwards. If another
 * wait wins, or the waiter is cancelled, the park refuses later wakes. */
LULL_API lull_wait lull_wait_park(lull_park *park);

/* Satisfied from `ns` after this call, or from the given lull_now() time. */
LULL_API lull_wait lull_deadline_after(int64_t ns);
LULL_API lull_wait lull_deadline_at(int64_t time);

/* Whether a deadline has passed. False for any other wait. */
LULL_API bool lull_expired(lull_wait wait);

/* Waits until one of the waits is satisfied, and returns the lowest index that it has seen so.
 * It leaves no registration behind. -EINVAL if n is 0; -EBADF if a descriptor is not open. */
LULL_WAITS int lull_await_any(const lull_wait *waits, size_t n);

/* Closes the descriptor. This thread's tasks that wait on it get -EBADF, also those that it woke
 * and that have not yet resumed. Plain `close` is fine for a descriptor that no task waits on. */
LULL_API int lull_close(int fd);

/* ---- Signals ---- */

/* A subscription to one signal. Each subscription, on any thread, sees each delivery; deliveries
 * that were not yet taken merge into one. It belongs to the thread that opened it. */
typedef struct lull_signal lull_signal;

/* Catches the signal from now on. -EINVAL if it cannot be caught. */
LULL_API LULL_NODISCARD int lull_signal_open(lull_signal **subscription, int number);

/* Waits for a delivery and takes it. */
LULL_WAITS LULL_NODISCARD int lull_signal_wait(lull_signal *subscription);

/* Takes a delivery if one is pending. */
LULL_API bool lull_signal_take(lull_signal *subscription);

/* Satisfied while a delivery is pending, which it does not take. It is a descriptor wait. */
LULL_API lull_wait lull_wait_signal(lull_signal *subscription);

/* Ends the subscription; its waiters get -EBADF. The last one restores the signal's old action. */
LULL_API void lull_signal_close(lull_signal *subscription);

#ifdef __cplusplus
}
#endif

#endif
