// Reads a task's calls off its frames and boundaries, innermost first.
//
// A function has a frame only once it has suspended. So the calls that a running task has made
// since it was resumed, and those above a boundary, are on the native stack alone and show as one
// step.
#pragma once

#include "core/boundary.h"

namespace lull::rt {

struct Step {
  static constexpr uint32_t moved_on = UINT32_MAX;

  /// Null for calls on the native stack.
  const Function *function;
  /// The await that it stands at, or `moved_on` if it has run since its frame was written.
  uint32_t state;
  /// For calls on the native stack: the innermost one's name, or null.
  const char *native_name;

  bool operator==(const Step &) const = default;
};

class Backtrace {
public:
  Backtrace(const Task *task, bool is_running);

  /// Returns false at the end.
  bool next(Step &step);

private:
  void enter(const Boundary *outer);

  // What is left to visit, in this order.
  bool has_native_calls = false;
  const char *native_name = nullptr;
  Frame *resumed = nullptr;
  Frame *suspended = nullptr;
  const Boundary *boundary = nullptr;
};

/// Prints the remaining steps, one call a line. Long backtraces are shortened.
void print_backtrace(FILE *out, Backtrace backtrace);

/// While a task runs: whether code outside any task is waiting for its turn.
inline bool outside_is_waiting() { return thread().outside.frame != nullptr; }

} // namespace lull::rt
