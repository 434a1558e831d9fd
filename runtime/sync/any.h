// Waiting for the first of several things. Each kind of wait brings its own functions, so this
// layer names no clock and no poller.
//
// The payload of a task that waits on `any` is its Choice.
#pragma once

#include "core/wait.h"

struct lull_wait_kind {
  lull::rt::Wait wait;
  /// 1 if satisfied, 0 if not, or a negative errno.
  int (*check)(int64_t subject);
  /// Puts the branch in a list and returns 0. Otherwise returns as `check` does.
  int (*enlist)(lull::rt::Waiter *branch, int64_t subject);
  /// For a wait that promises its waker the outcome: ends it, and returns whether it was woken.
  bool (*forsake)(int64_t subject) = nullptr;
  /// For a subject that can be closed: a number that changes when it is.
  uint32_t (*epoch)(int64_t subject) = nullptr;
  /// The subject is no pointer, so it may still be checked after another wait has won.
  bool is_value = false;
};

namespace lull::rt {

struct Choice;

/// Its `wait` is `decided` unless it is in a list.
struct Alternative : Branch {
  Choice *choice;
  lull_wait what;
  uint32_t epoch;
};

/// One call of `lull_await_any`.
struct alignas(Alternative) Choice {
  Task *task;
  int count;
  /// An index or a negative errno.
  int outcome;

  Alternative *begin() { return reinterpret_cast<Alternative *>(this + 1); }
  Alternative *end() { return begin() + count; }
};

inline lull_wait wait_for(const lull_wait_kind &kind, void *subject) {
  return {&kind, int64_t(reinterpret_cast<intptr_t>(subject))};
}

template <class T> T *subject_as(int64_t subject) {
  return reinterpret_cast<T *>(intptr_t(subject));
}

/// As `lull_wait_kind::check`.
inline int check(lull_wait wait) { return wait.kind ? wait.kind->check(wait.subject) : 0; }

/// Waits for `goal`, and returns 0, -ETIMEDOUT if `limit` came first, or another negative errno.
LULL_ASYNC int await_within(lull_wait goal, lull_wait limit);

} // namespace lull::rt
