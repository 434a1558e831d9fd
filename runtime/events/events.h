// Everything that can wake a task from outside the loop: timers, descriptors and other threads.
// Each source fills in its own functions when first used, so a program links only those it uses.
#pragma once

#include "core/wait.h"
#include "events/system.h"

namespace lull::rt {

struct Wheel;
struct Descriptors;

struct TimeSource {
  size_t waiters;
  Wheel *wheel;
  /// Until the next timer is due, or less; `forever` if time cannot reach it by itself.
  int64_t (*delay)();
  void (*expire)();
  /// Set while the clock is virtual: moves it on to the next timer, if nothing holds it back.
  void (*jump)();
  int64_t virtual_now;
  /// How far a virtual clock has left this thread ahead of the real one.
  int64_t lead;
};

struct DescriptorSource {
  size_t waiters;
  Descriptors *table;
  /// Collects events, and `dispatch` then wakes their waiters.
  void (*wait)(Descriptors *table, int64_t timeout);
  void (*dispatch)(Descriptors *table);
  /// Ends a `wait`, from any thread.
  void (*interrupt)(Descriptors *table);
  void (*destroy)(Descriptors *table);
  /// Once a host watches the loop's descriptor: the longest that it may wait, or `forever`.
  int64_t (*host_timeout)(Descriptors *table);
};

/// Wakes from other threads. sync/park.h has the rules.
struct Inbox {
  enum Sleep : uint32_t { awake, on_word, in_poller };

  /// Parks that are armed, or that another thread has disarmed without the loop knowing yet.
  size_t armed;
  /// Parks that the loop knows other threads to have disarmed.
  size_t taken;
  void (*deliver)(lull_park *newest, bool is_live);

  Atomic<lull_park *> woken;
  /// Armed parks whose last waker was dropped.
  Atomic<size_t> abandoned;
  Atomic<uint32_t> sleep;
  /// Each thread that disarms a park takes one off when done with the inbox, and the loop's thread
  /// adds their number when it ends. Whoever brings it to zero frees the Events.
  Atomic<ptrdiff_t> visitors;
};

struct Events : Cleanup {
  TimeSource time;
  DescriptorSource descriptors;
  Inbox inbox;
  /// The loop's jobs on the blocking pool, each of which is sure to end.
  WaitList jobs;
  /// How often in a row the loop has slept in vain with only wakers to hope for.
  unsigned doubts;
};

Events &start_events();

inline Events &events() { return thread().events ? *thread().events : start_events(); }

/// Call after adding a waiter to a source, so that the loop looks between rounds.
inline void expect_events() { thread().attention |= Thread::has_events; }

inline int64_t until_next_timer(const Events &loop) {
  return loop.time.waiters ? loop.time.delay() : forever;
}

inline bool has_mail(const Inbox &inbox) { return inbox.woken.load() || inbox.abandoned.load(); }

/// From a thread that has disarmed one of the loop's parks and written to its inbox: wakes the
/// loop. The Events may be gone afterwards.
void finish_visit(Events &loop);

/// Makes other threads' wakes show on the loop's descriptor from now on.
void rest_in_host(Events &loop);

} // namespace lull::rt
