// The process's threads for blocking calls. They start on demand, up to a limit, and end when idle.
#pragma once

#include "sync/park.h"

namespace lull::rt {

/// A job is a park, woken when `run` has returned. Make it with `new_job`. The pool holds a waker
/// meanwhile, so the job may outlive a caller that stops waiting.
struct Job : lull_park {
  /// `lost` is for a job that was queued or running when this process was forked.
  enum Stage : uint8_t { queued, running, finished, recalled, lost };

  /// In the pool's queue, and among its loop's jobs. The payload of each is the job.
  Waiter place, listing;
  void (*run)(Job *self);
  /// The pool's lock guards it until the job is woken.
  Stage stage;
  /// So the caller's thread may not end while the job runs.
  bool uses_callers_memory;
};

/// The caller owns the park and one waker, which keeps the job's results alive after the wait.
Job *new_job(size_t size, void (*run)(Job *self));

/// Queues the job. Returns 0, or -EAGAIN if there is no thread to run it. Either way, call
/// `end_job`.
int submit(Job *job);

/// Takes the job out of the queue. Returns false if it has started.
bool recall(Job *job);

/// For a job that has been woken: 0 if it has run, or -EOWNERDEAD if a fork lost it.
inline int status_of(const Job *job) { return job->stage == Job::lost ? -EOWNERDEAD : 0; }

/// The caller waits no longer. Drops its waker.
void end_job(Job *job);

} // namespace lull::rt
