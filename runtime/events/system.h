// What an idle loop needs from the operating system.
#pragma once

#include "core/atomics.h"

#include <errno.h>
#include <time.h>

namespace lull::rt {

/// As a timeout: none.
constexpr int64_t forever = -1;
constexpr int64_t millisecond = 1'000'000;
constexpr int64_t second = 1000 * millisecond;

/// Sleeps while the word holds `expected`, for at most `timeout`. It may return early.
void sleep_on(Atomic<uint32_t> &word, uint32_t expected, int64_t timeout);

/// Ends a `sleep_on` the word.
void rouse(Atomic<uint32_t> &word);

/// The threads of this process, or SIZE_MAX if that cannot be told.
size_t count_threads();

/// A timeout as system calls take it.
class Timeout {
public:
  explicit Timeout(int64_t ns) : time{time_t(ns / second), long(ns % second)}, none(ns < 0) {}
  const timespec *get() const { return none ? nullptr : &time; }

private:
  timespec time;
  bool none;
};

} // namespace lull::rt
