// Futures, parks, mutexes and semaphores. Include <lull/lull.hpp>.
#ifndef LULL_CXX_SYNC_HPP
#define LULL_CXX_SYNC_HPP

#include "../abi.h"
#include "wait.hpp"

#include <mutex>
#include <optional>

namespace lull {
namespace detail {

/// A structure of the C API whose waiters point into it.
template <class Native> class Immovable {
public:
  Immovable() = default;
  Immovable(const Immovable &) = delete;
  Immovable &operator=(const Immovable &) = delete;

  /// For the C API.
  Native *native() noexcept { return &native_; }

protected:
  Native native_{};
};

} // namespace detail

template <class T = void> class Future;

/// A flag that any number of tasks of one loop can wait for.
template <> class Future<void> : public detail::Immovable<lull_future> {
public:
  /// Waits until the future is complete. If it is, this costs a load and a branch.
  LULL_THIN void wait() {
    if (!done())
      detail::wait<lull_await>(native());
  }

  /// Wakes every waiter, oldest first. Completing a complete future does nothing.
  void complete() noexcept { lull_future_complete(native()); }

  /// Makes the future pending again. It takes back no wake.
  void reset() noexcept { lull_future_reset(native()); }

  bool done() const noexcept { return native_.state == abi::future_complete; }

  /// Satisfied when the future is complete.
  operator Wait() noexcept { return lull_wait_future(native()); }
};

/// The same with a value.
template <class T> class Future {
public:
  /// Waits until the future is complete. The value lives until the next `complete` that succeeds.
  LULL_THIN T &wait() {
    flag_.wait();
    return *value_;
  }

  /// Stores the value and wakes every waiter. If the future is complete, does nothing.
  void complete(T value) {
    if (done())
      return;
    value_.emplace(std::move(value));
    flag_.complete();
  }

  void reset() noexcept { flag_.reset(); }
  bool done() const noexcept { return flag_.done(); }
  operator Wait() noexcept { return flag_; }

private:
  Future<void> flag_;
  std::optional<T> value_;
};

/// Wakes a Park, from any thread. It may outlive its park, its task and its loop. It can be moved,
/// and an empty one wakes nothing.
class Waker {
public:
  Waker() = default;

  /// Takes over a waker of the C API.
  explicit Waker(lull_waker *waker) noexcept : waker_(waker) {}

  /// True for the one call that woke a live park, whose task then sees what this thread wrote
  /// before. Any other call does nothing.
  bool wake() const noexcept { return *this && lull_waker_wake(waker_.get()); }

  /// Whether a wake took effect. False if the waiter was cancelled first.
  bool is_woken() const noexcept { return *this && lull_waker_is_woken(waker_.get()); }

  /// Another waker of the same park.
  [[nodiscard]] Waker clone() const noexcept {
    return Waker(*this ? lull_waker_clone(waker_.get()) : nullptr);
  }

  /// Whether it is not empty.
  explicit operator bool() const noexcept { return waker_.get() != nullptr; }

private:
  detail::Handle<lull_waker, lull_waker_drop> waker_;
};

/// A one-shot suspension point. Using it after `wait` throws std::system_error.
class Park {
public:
  /// A new waker for the park.
  [[nodiscard]] Waker waker() const { return Waker(lull_park_waker(need())); }

  /// Waits for the wake, without suspending if it has come. The park is used up, whatever happens.
  LULL_THIN void wait() {
    lull_park *park = need();
    park_.take();
    detail::wait<lull_park_wait>(park);
  }

  /// Satisfied when the park is woken. If another wait wins, the park refuses later wakes.
  operator Wait() const { return lull_wait_park(need()); }

private:
  lull_park *need() const { return park_.need(EINVAL, "the park is used up"); }

  detail::Handle<lull_park, lull_park_drop> park_{lull_park_new()};
};

/// Waits on a new park, after calling hand_over(its Waker).
template <std::invocable<Waker> F> LULL_THIN void park_with(F &&hand_over) {
  Park park;
  std::forward<F>(hand_over)(park.waker());
  park.wait();
}

/// A lock for the tasks of one loop, which may be held across waits. It is not recursive, and works
/// with std::lock_guard, std::unique_lock and std::scoped_lock.
class Mutex : public detail::Immovable<lull_mutex> {
public:
  /// Waits for the lock. Waiters are handed it strictly in the order in which they came.
  LULL_THIN void lock() { detail::wait<lull_mutex_lock>(native()); }

  /// Takes the lock if it is free.
  [[nodiscard]] bool try_lock() noexcept { return lull_mutex_try_lock(native()); }

  /// Hands the lock to the oldest waiter, or frees it. On a free mutex it is fatal.
  void unlock() noexcept { lull_mutex_unlock(native()); }
};

/// Permits for the tasks of one loop.
class Semaphore : public detail::Immovable<lull_semaphore> {
public:
  explicit Semaphore(std::size_t permits) noexcept { release(permits); }

  /// Waits for one permit. Waiters are handed theirs strictly in the order in which they came.
  LULL_THIN void acquire() { detail::wait<lull_semaphore_acquire>(native()); }

  /// Takes one permit if one is free.
  [[nodiscard]] bool try_acquire() noexcept { return lull_semaphore_try_acquire(native()); }

  /// Adds permits, handing them to waiters first.
  void release(std::size_t permits = 1) noexcept { lull_semaphore_release(native(), permits); }

  /// The permits that are free now.
  std::size_t permits() const noexcept { return lull_semaphore_permits(&native_); }

  /// `acquire` and `release` under the names with which std::lock_guard holds one permit.
  LULL_THIN void lock() { acquire(); }
  void unlock() noexcept { release(); }
};

} // namespace lull

#endif
