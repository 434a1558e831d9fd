// Runs a child against a deadline.
#include "sync/any.h"

#include <errno.h>

using namespace lull::rt;

int lull_timeout(int64_t ns, lull_fn fn, void *arg, void **result) {
  Task *child = lull_spawn(fn, arg);
  // The wait below may yield before it reports a deadline that has already passed.
  if (ns <= 0)
    lull_cancel(child);
  int status = await_within(lull_wait_task(child), lull_deadline_after(ns));
  if (status == -ETIMEDOUT && ns > 0 && child->wait == Wait::finished)
    status = 0;
  lull_cancel(child);
  lull_shield_begin();
  lull_join(child, result);
  lull_shield_end();
  lull_task_drop(child);
  return status;
}
