// Waiting for descriptors, signals, and the first of several things. Include <lull/lull.hpp>.
#ifndef LULL_CXX_WAIT_HPP
#define LULL_CXX_WAIT_HPP

#include "time.hpp"

#include <cstddef>
#include <span>

namespace lull {

/// Something to wait for: a plain value that owns nothing and may be used many times. A Future,
/// Task, Park or Signal converts to one, as does the C API's lull_wait.
class Wait {
public:
  /// Never satisfied.
  Wait() = default;
  Wait(lull_wait wait) noexcept : wait_(wait) {}

  /// Satisfied once the duration has passed, counted from now.
  template <class Rep, class Period>
  Wait(std::chrono::duration<Rep, Period> duration) noexcept
      : wait_(lull_deadline_after(detail::nanoseconds(duration))) {}

  /// Satisfied from that time.
  template <class AnyClock, class Duration>
  Wait(std::chrono::time_point<AnyClock, Duration> time) noexcept
      : wait_(lull_deadline_at(detail::clock_time(time))) {}

  /// Whether a deadline has passed. False for any other wait.
  bool expired() const noexcept { return lull_expired(wait_); }

  lull_wait native() const noexcept { return wait_; }

private:
  lull_wait wait_{};
};

/// Satisfied when a read, or a write, would not block. These may wake spuriously.
inline Wait readable(int fd) noexcept { return lull_wait_read(fd); }
inline Wait writable(int fd) noexcept { return lull_wait_write(fd); }

/// Waits until one of the waits is satisfied, and returns the lowest index that it has seen so.
/// Throws std::system_error if there is none, or if a descriptor is not open.
LULL_THIN std::size_t await_any(std::span<const Wait> waits) {
  static_assert(sizeof(Wait) == sizeof(lull_wait) && std::is_standard_layout_v<Wait>);
  const auto *native = reinterpret_cast<const lull_wait *>(waits.data());
  int index = detail::call_waiting<lull_await_any>(native, waits.size());
  return static_cast<std::size_t>(detail::check(index, "await_any"));
}

template <std::convertible_to<Wait>... Waits> LULL_THIN std::size_t await_any(Waits &&...waits) {
  const Wait list[] = {waits...};
  return await_any(std::span<const Wait>(list));
}

/// Catches a signal while it lives. Each Signal, on any thread, sees each delivery; deliveries that
/// were not yet taken merge into one.
class Signal {
public:
  /// Throws std::system_error if the signal cannot be caught.
  explicit Signal(int number) {
    lull_signal *subscription = nullptr;
    detail::check(lull_signal_open(&subscription, number), "signal");
    subscription_.reset(subscription);
  }

  /// Waits for a delivery and takes it.
  LULL_THIN void wait() {
    detail::check(detail::call_waiting<lull_signal_wait>(native()), "signal");
  }

  /// Takes a delivery if one is pending.
  bool take() { return lull_signal_take(native()); }

  /// Satisfied while a delivery is pending, which it does not take. It may wake spuriously.
  operator Wait() const { return lull_wait_signal(native()); }

private:
  lull_signal *native() const { return subscription_.need(EBADF, "signal"); }

  detail::Handle<lull_signal, lull_signal_close> subscription_;
};

} // namespace lull

#endif
