// The clock and sleeping. Include <lull/lull.hpp>.
#ifndef LULL_CXX_TIME_HPP
#define LULL_CXX_TIME_HPP

#include "errors.hpp"

#include <chrono>
#include <cstdint>

namespace lull {

/// The monotonic clock, or this thread's virtual one (see lull_set_virtual_clock).
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now() noexcept { return time_point(duration(lull_now())); }
};

namespace detail {

/// Rounds up and saturates, where std::chrono would overflow. A NaN has already passed.
template <class Rep, class Period>
constexpr std::int64_t nanoseconds(std::chrono::duration<Rep, Period> duration) noexcept {
  using Scale = std::ratio_divide<Period, std::nano>;
  if constexpr (std::is_integral_v<Rep> && Scale::den == 1) {
    std::int64_t count = 0;
    if (__builtin_mul_overflow(duration.count(), Scale::num, &count))
      return duration.count() > 0 ? INT64_MAX : INT64_MIN;
    return count;
  } else {
    long double exact = static_cast<long double>(duration.count()) * Scale::num / Scale::den;
    if (!(exact > 0))
      return 0;
    if (exact >= static_cast<long double>(INT64_MAX))
      return INT64_MAX;
    auto whole = static_cast<std::int64_t>(exact);
    return static_cast<long double>(whole) < exact ? whole + 1 : whole;
  }
}

/// The lull_now() time of a point on any clock.
template <class AnyClock, class Duration>
std::int64_t clock_time(std::chrono::time_point<AnyClock, Duration> time) noexcept {
  if constexpr (std::is_same_v<AnyClock, Clock>) {
    return nanoseconds(time.time_since_epoch());
  } else {
    using Wide = std::chrono::duration<long double, std::nano>;
    Wide left = Wide(time.time_since_epoch()) - AnyClock::now().time_since_epoch();
    return nanoseconds(left + Clock::now().time_since_epoch());
  }
}

} // namespace detail

/// Waits for at least the duration. Sleepers wake in order of deadline, then of age.
template <class Rep, class Period>
LULL_THIN void sleep(std::chrono::duration<Rep, Period> duration) {
  detail::wait<lull_sleep>(detail::nanoseconds(duration));
}

/// Waits until the time. A time on another clock than lull::Clock is converted once, at the call.
template <class AnyClock, class Duration>
LULL_THIN void sleep_until(std::chrono::time_point<AnyClock, Duration> time) {
  detail::wait<lull_sleep_until>(detail::clock_time(time));
}

} // namespace lull

#endif
