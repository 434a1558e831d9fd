// A park and its wakers are one heap block, which lives while any of them, or an inbox, holds it.
//
// 1. `state` is the only field that other threads may change at any time. A park ends up either
//    woken or refused, never both.
// 2. The park's own thread *arms* it while it is pending, has a waiter and has a waker. `link` then
//    names the loop.
// 3. Whoever clears `armed` must tell that loop: by a wake, by dropping the last waker, or on the
//    loop's thread by refusing. The loop's Events live until it has.
// 4. Another thread tells of a wake by posting the park to the inbox, chained through `link`. Only
//    the park's own thread touches `waiters`.
//
// The payload of a waiter of kind `park` or `blocking_call` is the park.
#pragma once

#include "events/events.h"

struct lull_park {
  enum : uintptr_t {
    woken = 1,
    refused = 2,
    armed = 4,
    // Each of the rest keeps the block alive.
    owned = 8,
    posted = 16,
    one_waker = 32,
  };

  lull::rt::Atomic<uintptr_t> state;
  lull::rt::Atomic<void *> link;
  lull::rt::WaitList waiters;
};

namespace lull::rt {

inline size_t count_wakers(const lull_park *park) {
  return park->state.load() / lull_park::one_waker;
}

inline lull_waker *as_waker(lull_park *park) { return reinterpret_cast<lull_waker *>(park); }

/// A park at the head of `size` bytes, which live as long as it does, with `wakers` handles.
lull_park *new_park(size_t size, unsigned wakers);

/// Enlists the running task, which then suspends. Otherwise consumes the park and returns the
/// wait's status.
constexpr int must_suspend = 1;
int begin_park_wait(lull_park *park, Wait kind);

[[gnu::always_inline]] inline int wait_on_park(lull_park *park, Wait kind) {
  if (int status = begin_park_wait(park, kind); status != must_suspend)
    return status;
  return LULL_ABI(suspend)();
}

/// On the park's own thread, once it is woken. A second call does nothing.
void wake_waiters(lull_park *park);

/// The `Thread::withdraw` of a park.
bool withdraw_from_park(Waiter *waiter);

/// A wake in two steps, so that the loop need not be roused while a lock is held.
class Wake {
public:
  /// As `lull_waker_wake`. After it returns true, call `finish` before the next claim.
  bool claim(lull_waker *waker);
  void finish();

private:
  lull_park *to_post = nullptr;
};

} // namespace lull::rt
