// The native stacks of one thread: its own, and pooled ones on which the loop carries on.
#pragma once

#include "core/state.h"

#include <setjmp.h>

namespace lull::rt {

struct Stack {
  /// Among all the thread's pooled stacks.
  Stack *next;
  Stack *previous;
  Stack *next_idle;
  char *low;
  size_t size;
  /// While another stack runs: the lowest address in use. Saved registers lie above it.
  char *in_use;
  bool started;
  void *sanitizer_fiber;
  jmp_buf registers;
};

struct Stacks : Cleanup {
  /// The thread's own stack.
  Stack home;
  Stack *current;
  Stack *pooled;
  /// Pooled stacks that no task keeps, each with a loop that is ready to carry on.
  Stack *idle;
  size_t idle_count;
  bool home_is_idle;
  void (*drive)();
  /// Stacks that tasks keep now, and how often one has been kept.
  size_t kept;
  uint64_t times_kept;
};

} // namespace lull::rt
