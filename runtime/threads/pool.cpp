// Runs jobs on pool threads, oldest first.
#include "threads/pool.h"

#include "threads/lock.h"

#include <signal.h>

namespace lull::rt {

struct Pool {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t work = PTHREAD_COND_INITIALIZER;
  pthread_cond_t job_finished = PTHREAD_COND_INITIALIZER;
  WaitList queue{};
  size_t queued = 0;
  unsigned limit = 64;
  unsigned threads = 0;
  /// Threads that are inside a job's `run`. Each of the others will look at the queue.
  unsigned busy = 0;
  /// Threads that wait for work.
  unsigned idle = 0;
  bool announced = false;
};

namespace {

constexpr time_t idle_seconds = 10;

Pool &this_pool() { return shared(process().pool); }

Job *job_of(Waiter *node) { return static_cast<Job *>(node->payload.pointer); }

/// Returns null when this thread should end.
Job *take_job(Pool &pool) {
  Locked locked(pool.mutex);
  for (int error = 0; !pool.queue.first && error != ETIMEDOUT && pool.threads <= pool.limit;) {
    timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += idle_seconds;
    ++pool.idle;
    error = pthread_cond_timedwait(&pool.work, &pool.mutex, &until);
    --pool.idle;
  }
  if (!pool.queue.first || pool.threads > pool.limit) {
    --pool.threads;
    return nullptr;
  }
  Job *job = job_of(take_first(pool.queue));
  job->stage = Job::running;
  --pool.queued;
  ++pool.busy;
  return job;
}

void *work(void *argument) {
  Pool &pool = *static_cast<Pool *>(argument);
  while (Job *job = take_job(pool)) {
    job->run(job);
    // Before the wake, so that the caller's next job starts no new thread.
    {
      Locked locked(pool.mutex);
      --pool.busy;
      job->stage = Job::finished;
    }
    pthread_cond_broadcast(&pool.job_finished);
    lull_waker_wake(as_waker(job));
    lull_waker_drop(as_waker(job));
  }
  return nullptr;
}

/// Pool threads take no asynchronous signal, so that the program's own threads get them all.
bool start_worker(Pool &pool) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (int fault : (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t worker;
  bool started = pthread_create(&worker, nullptr, work, &pool) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started)
    pthread_detach(worker);
  return started;
}

void for_each_job_of_loop(void (*visit)(Job *job)) {
  Waiter *node = thread().events ? thread().events->jobs.first : nullptr;
  for (; node && !is_list_end(node); node = node->next)
    visit(job_of(node));
}

void end_wait_after_fork(Job *job) {
  lull_waker_wake(as_waker(job));
  // A pool thread may have been halfway through its own wake.
  wake_waiters(job);
  if (job->stage == Job::queued || job->stage == Job::running) {
    job->stage = Job::lost;
    lull_waker_drop(as_waker(job));
  }
}

/// A forked child has none of the threads.
void empty_after_fork() {
  Pool &pool = this_pool();
  pool = {.limit = pool.limit, .announced = true};
  for_each_job_of_loop(end_wait_after_fork);
}

/// The callers will never resume, and their memory is about to go.
void abandon_jobs() {
  // First, or the queued jobs would start while this waits for the running ones.
  for_each_job_of_loop([](Job *job) { recall(job); });
  Pool &pool = this_pool();
  while (Waiter *node = thread().events->jobs.first) {
    Job *job = job_of(node);
    if (job->uses_callers_memory) {
      Locked locked(pool.mutex);
      while (job->stage == Job::running)
        pthread_cond_wait(&pool.job_finished, &pool.mutex);
    }
    if (job->waiters.first)
      unlink(job->waiters.first);
    if (job->state.load() & lull_park::owned)
      lull_park_drop(job);
    end_job(job);
  }
}

size_t count_active_threads() {
  Pool &pool = this_pool();
  Locked locked(pool.mutex);
  return count_threads() - (pool.queued ? 0 : pool.idle);
}

void staff(Pool &pool) {
  if (!pool.announced) {
    pool.announced = true;
    pthread_atfork(nullptr, nullptr, empty_after_fork);
    as_atomic(process().count_active_threads).exchange(count_active_threads);
  }
  while (pool.queued + pool.busy > pool.threads && pool.threads < pool.limit && start_worker(pool))
    ++pool.threads;
}

} // namespace

Job *new_job(size_t size, void (*run)(Job *self)) {
  auto *job = static_cast<Job *>(new_park(size, 2));
  job->place.payload.pointer = job->listing.payload.pointer = job;
  job->run = run;
  job->stage = Job::queued;
  job->uses_callers_memory = false;
  append(events().jobs, &job->listing);
  thread().before_end = abandon_jobs;
  return job;
}

int submit(Job *job) {
  Pool &pool = this_pool();
  bool has_threads = false;
  {
    Locked locked(pool.mutex);
    append(pool.queue, &job->place);
    ++pool.queued;
    staff(pool);
    has_threads = pool.threads > 0;
  }
  pthread_cond_signal(&pool.work);
  return has_threads || !recall(job) ? 0 : -EAGAIN;
}

bool recall(Job *job) {
  Pool &pool = this_pool();
  {
    Locked locked(pool.mutex);
    if (job->stage != Job::queued)
      return false;
    job->stage = Job::recalled;
    unlink(&job->place);
    --pool.queued;
  }
  lull_waker_drop(as_waker(job));
  return true;
}

void end_job(Job *job) {
  unlink(&job->listing);
  lull_waker_drop(as_waker(job));
}

} // namespace lull::rt

using namespace lull::rt;

unsigned lull_set_blocking_limit(unsigned threads) {
  if (threads == 0)
    fatal("lull_set_blocking_limit needs at least one thread");
  Pool &pool = this_pool();
  Locked locked(pool.mutex);
  unsigned previous = pool.limit;
  pool.limit = threads;
  staff(pool);
  pthread_cond_broadcast(&pool.work);
  return previous;
}
