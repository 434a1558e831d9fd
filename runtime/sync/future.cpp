// Futures: flags that any number of tasks can wait for.
#include "sync/future.h"

using namespace lull;
using namespace lull::rt;

int lull_await(lull_future *future) {
  return is_complete(future) ? 0 : wait_in(waiters_of(future), Wait::future);
}

/// What the pass makes of `lull_await` on a pending future. Zero means that the caller suspends.
LULL_ABI_EXPORT int LULL_ABI(begin_await)(lull_future *future) {
  if (int refusal = enlist(waiters_of(future), Wait::future)) [[unlikely]]
    return refusal;
  thread().link = &thread().task->frame;
  return 0;
}

void lull_future_complete(lull_future *future) {
  if (is_complete(future))
    return;
  wake_all(waiters_of(future), 0);
  future->state = abi::future_complete;
}

void lull_future_reset(lull_future *future) {
  if (is_complete(future))
    future->state = 0;
}

bool lull_future_done(const lull_future *future) { return is_complete(future); }
