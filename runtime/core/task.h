// The steps of a task's life that the loop, and programs, run inline.
#pragma once

#include "core/memory.h"
#include "core/pins.h"
#include "core/wait.h"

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

inline Task *spawn_in(void *block, lull_fn fn, void *arg, void (*drop)(void *)) {
  auto *task = static_cast<Task *>(block);
  task->entry = fn;
  task->status = 0;
  task->wait = Wait::unstarted;
  task->refusal = 0;
  task->flags = 0;
  task->shields = 0;
  task->payload.pointer = arg;
  task->drop = drop;
  task->pins = nullptr;
  task->joiners = {};
  ++thread().tasks_spawned;
  enqueue(task);
  return task;
}

[[gnu::always_inline]] inline int join(Task *task, void **result) {
  if (task->wait == Wait::finished) [[likely]] {
    if (result)
      *result = task->payload.pointer;
    return 0;
  }
  thread().task->payload.pointer = static_cast<void *>(result);
  return wait_in(task->joiners, Wait::task);
}

/// Returns false, and does nothing, if the handle is gone already.
inline bool drop_handle(Task *task) {
  if (task->wait == Wait::finished)
    return free_task(task), true;
  if (task->wait == Wait::unused || (task->flags & Waiter::dropped)) [[unlikely]]
    return false;
  task->flags |= Waiter::dropped;
  return true;
}

inline lull_outcome take_outcome(Task *task) {
  if (task->wait != Wait::finished)
    return {nullptr, LULL_UNFINISHED};
  bool failed = task->flags & Waiter::failed;
  lull_outcome outcome{task->payload.pointer, failed ? LULL_FAILED : LULL_RETURNED};
  free_task(task);
  return outcome;
}

} // namespace lull::rt
