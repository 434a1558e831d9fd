// A test plays the host: it starts each wait in a task of its own, and decides when the loop runs.
#pragma once

#include <lull/lull.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <string>
#include <unistd.h>
#include <utility>

constexpr int64_t ms = 1'000'000;
constexpr int64_t hour = 3'600'000 * ms;

/// In place of the status of a call that has not returned.
constexpr int pending = INT_MAX;

/// Runs rounds until no task is ready, without sleeping. It moves no virtual clock.
void settle();

/// A task that makes one call. When this ends, the task is cancelled and awaited.
class Call {
public:
  template <class Body> explicit Call(Body body) : closure(new Body(body)) {
    release = [](Call &self) { delete static_cast<Body *>(self.closure); };
    start([](void *argument) -> void * {
      auto *self = static_cast<Call *>(argument);
      self->status = int((*static_cast<Body *>(self->closure))());
      return nullptr;
    });
  }
  Call(const Call &) = delete;
  ~Call();

  void cancel() { lull_cancel(task); }
  /// Settles, and returns the call's status or `pending`.
  int poll();
  /// Runs the loop until the call has returned, and returns its status.
  int finish();

  lull_task *task = nullptr;
  int status = pending;

private:
  void start(lull_fn entry);

  void *closure;
  void (*release)(Call &self);
};

/// A Call that has had its first turn.
struct Started : Call {
  template <class Body> explicit Started(Body body) : Call(body) { settle(); }
};

inline int await_either(lull_wait first, lull_wait second = {}) {
  const lull_wait waits[] = {first, second};
  return lull_await_any(waits, 2);
}

/// Calls `play` with each order of the letters, which stand for events.
template <class Play> void in_every_order(std::string events, Play play) {
  std::sort(events.begin(), events.end());
  do {
    SCOPED_TRACE(events);
    play(events);
  } while (std::next_permutation(events.begin(), events.end()));
}

inline bool is_before(const std::string &events, char first, char second) {
  return events.find(first) < events.find(second);
}

/// Checks that each test leaves no task, registration or pooled memory behind.
class LoopTest : public testing::Test {
protected:
  void TearDown() override;
};

class VirtualTimeTest : public LoopTest {
protected:
  void SetUp() override { lull_set_virtual_clock(true); }
};

/// Two connected, non-blocking descriptors.
struct Pair {
  Pair();
  Pair(const Pair &) = delete;
  ~Pair();

  /// Makes `near` readable.
  void send_byte() const;
  /// Makes `near` unwritable.
  void fill() const;
  void drain() const;

  int near;
  int far;
};
