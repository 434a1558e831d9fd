// Signals as waits. The handler writes a byte to the pipe of each subscription, on whichever thread
// it runs, so no thread's signal mask matters.
#include "events/system.h"
#include "io/renew.h"
#include "sync/any.h"
#include "threads/lock.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

using namespace lull::rt;

struct lull_signal {
  Atomic<lull_signal *> next;
  int number;
  int pipe[2];
  /// The action before the first subscription to this number.
  struct sigaction original;
};

struct lull::rt::Signals {
  /// Held to change the list. Handlers only read it.
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  Atomic<lull_signal *> first{};
  Atomic<int> running_handlers{};
  bool watches_forks = false;
  sigset_t mask_before_fork{};
};

namespace {

lull_signal *find(lull_signal *from, int number) {
  while (from && from->number != number)
    from = from->next.load();
  return from;
}

void on_signal(int number) {
  KeptErrno kept;
  Signals &signals = shared(process().signals);
  signals.running_handlers.add(1);
  // If a pipe is full, a delivery is pending already.
  for (auto *at = signals.first.load(); (at = find(at, number)); at = at->next.load())
    (void)write(at->pipe[1], "", 1);
  signals.running_handlers.add(-1);
}

// A forked child needs pipes of its own before it takes a signal, or its parent would see that too.

void before_fork() {
  Signals &signals = shared(process().signals);
  pthread_mutex_lock(&signals.mutex);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &signals.mask_before_fork);
}

void after_fork() {
  Signals &signals = shared(process().signals);
  sigset_t mask = signals.mask_before_fork;
  pthread_mutex_unlock(&signals.mutex);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

void after_fork_in_child() {
  KeptErrno kept;
  Signals &signals = shared(process().signals);
  signals.running_handlers.poke(0);
  for (auto *at = signals.first.load(); at; at = at->next.load())
    renew_pipe(at->pipe);
  after_fork();
}

void unsubscribe(Signals &signals, lull_signal *subscription) {
  Atomic<lull_signal *> *place = &signals.first;
  while (place->load() != subscription)
    place = &place->load()->next;
  place->exchange(subscription->next.load());
  if (!find(signals.first.load(), subscription->number))
    sigaction(subscription->number, &subscription->original, nullptr);
  while (signals.running_handlers.load() > 0)
    sched_yield();
  lull_close(subscription->pipe[0]);
  close(subscription->pipe[1]);
  free(subscription);
}

} // namespace

int lull_signal_open(lull_signal **subscription, int number) {
  *subscription = nullptr;
  Signals &signals = shared(process().signals);
  Locked locked(signals.mutex);
  if (!signals.watches_forks)
    signals.watches_forks = pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0;
  lull_signal made{};
  made.number = number;
  if (sigaction(number, nullptr, &made.original) != 0 ||
      pipe2(made.pipe, O_CLOEXEC | O_NONBLOCK) != 0)
    return -errno;
  if (lull_signal *sibling = find(signals.first.load(), number))
    made.original = sibling->original;
  made.next.poke(signals.first.load());
  auto *added = heap_block<lull_signal>();
  *added = made;
  signals.first.exchange(added);

  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  if (sigaction(number, &action, nullptr) != 0) {
    unsubscribe(signals, added);
    return -EINVAL;
  }
  *subscription = added;
  return 0;
}

[[gnu::noinline]] bool lull_signal_take(lull_signal *subscription) {
  KeptErrno kept;
  bool pending = false;
  for (char deliveries[256]; read(subscription->pipe[0], deliveries, sizeof deliveries) > 0;)
    pending = true;
  return pending;
}

int lull_signal_wait(lull_signal *subscription) {
  while (!lull_signal_take(subscription))
    if (int status = await_within(lull_wait_signal(subscription), lull_wait_never()))
      return status;
  return 0;
}

lull_wait lull_wait_signal(lull_signal *subscription) {
  return lull_wait_read(subscription->pipe[0]);
}

void lull_signal_close(lull_signal *subscription) {
  if (!subscription)
    return;
  Signals &signals = shared(process().signals);
  Locked locked(signals.mutex);
  unsubscribe(signals, subscription);
}
