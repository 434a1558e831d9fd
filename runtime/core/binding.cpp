// The pools and a task's outcome, for language bindings.
#include "core/task.h"

using namespace lull;
using namespace lull::rt;

static_assert(LULL_ALLOCATE_ALIGNMENT == abi::grain);

void *lull_allocate(size_t size) {
  ++thread().lent_blocks;
  return allocate(size ? size : 1);
}

void lull_release(void *block, size_t size) {
  --thread().lent_blocks;
  release(block, size ? size : 1);
}

void *lull_call_plain(lull_fn fn, void *arg) { return fn(arg); }

lull_task *lull_current_task() {
  Task *task = current_task();
  return task == &thread().outside ? nullptr : task;
}

bool lull_detached() { return (current_task()->flags & Waiter::dropped) != 0; }

void lull_mark_failed() { current_task()->flags |= Waiter::failed; }

lull_outcome lull_task_take(lull_task *task) { return take_outcome(task); }
