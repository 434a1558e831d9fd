// Mutexes between the tasks of one loop.
#include "sync/mutex.h"

using namespace lull::rt;

[[gnu::noinline]] static int lock_after_yield(lull_mutex *mutex) {
  lull_yield();
  return lull_mutex_lock(mutex);
}

int lull_mutex_lock(lull_mutex *mutex) { return lock(mutex, lock_after_yield); }

bool lull_mutex_try_lock(lull_mutex *mutex) {
  if (mutex->holder)
    return false;
  mutex->holder = current_task();
  return true;
}

void lull_mutex_unlock(lull_mutex *mutex) {
  if (!unlock(mutex))
    fatal("lull_mutex_unlock was called on a mutex that is not locked");
}
