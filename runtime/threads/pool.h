// The process's threads for blocking calls. They start on demand, up to a limit, and end when idle.
#pragma once

#include "sync/park.h"

namespace lull::rt {

/// A job is a park, woken when `run` has returned. Make it with `new_job`. The pool holds a waker
/// meanwhile, so the job may outlive a caller that stops waiting.
struct Job : lull_park {
  /// In the pool's queue, while its `wait` is `blocking_call`. The payload is the job.
  Waiter place;
  void (*run)(Job *self);
};

/// The caller owns the park and one waker, which keeps the job's results alive after the wait.
Job *new_job(size_t size, void (*run)(Job *self));

/// Queues the job. Returns 0, or -EAGAIN if there is no thread to run it. Either way, call
/// `end_job`.
int submit(Job *job);

/// Takes the job out of the queue. Returns false if it has started.
bool recall(Job *job);

/// The caller waits no longer. Drops its waker.
void end_job(Job *job);

} // namespace lull::rt
