// A blocking call as a job of the pool.
#include "threads/pool.h"

using namespace lull::rt;

namespace {

struct Call : Job {
  lull_fn fn;
  /// The argument, and then the result. It is the caller's local, where a collector finds it.
  void **value;
};

void run_call(Job *job) {
  auto *call = static_cast<Call *>(job);
  *call->value = call->fn(*call->value);
}

/// A call that has started may be using the caller's memory, so the caller must go on waiting.
bool withdraw_call(Waiter *task) {
  return recall(static_cast<Job *>(task->payload.pointer)) && withdraw_from_park(task);
}

} // namespace

int lull_spawn_blocking(lull_fn fn, void *arg, void **result) {
  if (int refusal = thread().task->refusal)
    return refusal;
  thread().withdraw[size_t(Wait::blocking_call)] = withdraw_call;
  auto *call = static_cast<Call *>(new_job(sizeof(Call), run_call));
  call->fn = fn;
  void *value = arg;
  call->value = &value;
  call->uses_callers_memory = true;
  int status = submit(call);
  if (status == 0)
    status = wait_on_park(call, Wait::blocking_call);
  else
    lull_park_drop(call);
  if (status == 0)
    status = status_of(call);
  if (status == 0 && result)
    *result = value;
  end_job(call);
  return status;
}
