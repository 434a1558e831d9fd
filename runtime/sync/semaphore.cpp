// A semaphore hands each permit to the oldest waiter, so it has free permits only while none waits.
#include "core/wait.h"

using namespace lull::rt;

[[gnu::noinline]] static int acquire_after_yield(lull_semaphore *semaphore) {
  lull_yield();
  return lull_semaphore_acquire(semaphore);
}

int lull_semaphore_acquire(lull_semaphore *semaphore) {
  if (semaphore->permits == 0)
    return wait_in(as_wait_list(semaphore->waiters), Wait::semaphore);
  if (budget_is_spent()) [[unlikely]]
    return acquire_after_yield(semaphore);
  --semaphore->permits;
  return 0;
}

bool lull_semaphore_try_acquire(lull_semaphore *semaphore) {
  if (semaphore->permits == 0)
    return false;
  --semaphore->permits;
  return true;
}

void lull_semaphore_release(lull_semaphore *semaphore, size_t permits) {
  for (; permits > 0 && semaphore->waiters; --permits)
    wake_task(take_first(as_wait_list(semaphore->waiters)), 0);
  if (__builtin_add_overflow(semaphore->permits, permits, &semaphore->permits))
    fatal("lull_semaphore_release: the count of permits overflows");
}

size_t lull_semaphore_permits(const lull_semaphore *semaphore) { return semaphore->permits; }
