// A mutex passes straight from its holder to the oldest waiter, so nobody can overtake.
//
// Its wait list is its first field, so `list_led_by` its oldest waiter is its address. `holder` may
// be a task that has since ended, and is never followed.
#pragma once

#include "core/wait.h"

namespace lull::rt {

static_assert(offsetof(lull_mutex, waiters) == 0);

template <class AfterYield>
[[gnu::always_inline]] inline int lock(lull_mutex *mutex, AfterYield after_yield) {
  if (mutex->holder)
    return wait_in(as_wait_list(mutex->waiters), Wait::mutex);
  if (budget_is_spent()) [[unlikely]]
    return after_yield(mutex);
  mutex->holder = thread().task;
  return 0;
}

/// Returns false if it was not locked.
inline bool unlock(lull_mutex *mutex) {
  if (mutex->waiters) {
    auto *next = static_cast<Task *>(take_first(as_wait_list(mutex->waiters)));
    mutex->holder = next;
    wake_task(next, 0);
    return true;
  }
  if (!mutex->holder) [[unlikely]]
    return false;
  mutex->holder = nullptr;
  return true;
}

} // namespace lull::rt
