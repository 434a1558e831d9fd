/* Lull's runtime, for C11 and later.
 *
 * A function marked LULL_WAITS may suspend the calling task. It returns 0 or a negative errno,
 * and -ECANCELED if the task is cancelled and the call would suspend. A wait that fails took
 * nothing. Every `result` and `results` may be null. Times and durations are nanoseconds on the
 * monotonic clock; they saturate, and a duration of zero or less has already passed.
 *
 * Each thread has its own loop; only wakers, and types that say so, cross threads. Misuse and
 * running out of memory print a message that starts "lull:" and abort. */
#ifndef LULL_LULL_H
#define LULL_LULL_H

#include "binding.h"
#include "channel.h"
#include "debug.h"
#include "gc.h"
#include "group.h"
#include "loop.h"
#include "net.h"
#include "sync.h"
#include "task.h"
#include "wait.h"

#endif
