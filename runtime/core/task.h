// The end of a task's life, which the loop runs inline.
#pragma once

#include "core/memory.h"
#include "core/pins.h"

namespace lull::rt {

/// Runs in place of a task that was cancelled before its first turn.
void *drop_argument(void *task);

void wake_joiners(Task *task);

inline void free_task(Task *task) {
  task->wait = Wait::unused;
  give_block(task, task_class);
}

inline void finish_task(Task *task, void *result) {
  task->payload.pointer = result;
  task->wait = Wait::finished;
  ++thread().tasks_finished;
  if (task->pins) [[unlikely]]
    unpin_to(task, nullptr);
  if (task->joiners.first)
    wake_joiners(task);
  if (task->flags & Waiter::dropped)
    free_task(task);
}

} // namespace lull::rt
