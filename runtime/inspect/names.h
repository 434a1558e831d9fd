// A task's name is a branch at the front of its joiners. So the task needs no field for it, and the
// wake that joiners get at its end releases the name.
#pragma once

#include "core/state.h"

namespace lull::rt {

/// The text follows it.
struct Name : Branch {
  char *text() { return reinterpret_cast<char *>(this + 1); }
};

inline Name *name_of(const Task *task) {
  Waiter *first = task->joiners.first;
  return first && (first->flags & Waiter::task_name) ? static_cast<Name *>(first) : nullptr;
}

} // namespace lull::rt
