// A mutex passes straight from its holder to the oldest waiter, so nobody can overtake.
//
// Its wait list is its first field, so `list_led_by` its oldest waiter is its address. `holder` may
// be a task that has since ended, and is never followed.
#include "core/wait.h"

using namespace lull::rt;

static_assert(offsetof(lull_mutex, waiters) == 0);

[[gnu::noinline]] static int lock_after_yield(lull_mutex *mutex) {
  lull_yield();
  return lull_mutex_lock(mutex);
}

int lull_mutex_lock(lull_mutex *mutex) {
  if (mutex->holder)
    return wait_in(as_wait_list(mutex->waiters), Wait::mutex);
  if (budget_is_spent()) [[unlikely]]
    return lock_after_yield(mutex);
  mutex->holder = thread().task;
  return 0;
}

bool lull_mutex_try_lock(lull_mutex *mutex) {
  if (mutex->holder)
    return false;
  mutex->holder = current_task();
  return true;
}

void lull_mutex_unlock(lull_mutex *mutex) {
  if (mutex->waiters) {
    mutex->holder = static_cast<Task *>(take_first(as_wait_list(mutex->waiters)));
    return wake_task(mutex->holder, 0);
  }
  if (!mutex->holder) [[unlikely]]
    fatal("lull_mutex_unlock was called on a mutex that is not locked");
  mutex->holder = nullptr;
}
