// Spawning, joining, yielding and cancelling.
#include "core/task.h"

#include "core/wait.h"

#include <errno.h>

using namespace lull;
using namespace lull::rt;

LULL_ASYNC void *rt::drop_argument(void *task) {
  auto *self = static_cast<Task *>(task);
  self->flags |= Waiter::failed;
  if (self->due_drop)
    self->due_drop(self->payload.pointer);
  return nullptr;
}

// A joiner gets the value with its wake, because the task may be gone by the joiner's turn.
void rt::wake_joiners(Task *task) {
  while (task->joiners.first) {
    Waiter *joiner = take_first(task->joiners);
    if (auto **result = static_cast<void **>(joiner->payload.pointer))
      *result = task->payload.pointer;
    wake(joiner, 0);
  }
}

// Apart, so that the common path saves no registers.
[[gnu::noinline]] static Task *spawn_after_refill(lull_fn fn, void *arg, void (*drop)(void *)) {
  return spawn_in(refill(task_class), fn, arg, drop);
}

static Task *spawn(lull_fn fn, void *arg, void (*drop)(void *)) {
  if (!thread().free[task_class]) [[unlikely]]
    return spawn_after_refill(fn, arg, drop);
  return spawn_in(take_block(task_class), fn, arg, drop);
}

lull_task *lull_spawn(lull_fn fn, void *arg) { return spawn(fn, arg, nullptr); }

lull_task *lull_spawn_owned(lull_fn fn, void *arg, void (*drop)(void *)) {
  return spawn(fn, arg, drop);
}

int lull_join(lull_task *task, void **result) { return join(task, result); }

void lull_task_drop(lull_task *task) {
  if (!drop_handle(task))
    fatal("lull_task_drop was called twice on one task");
}

static void queue_for_next_round(Task *task) {
  task->status = task->refusal;
  task->wait = Wait::yield;
  enqueue(task);
}

int lull_yield() {
  queue_for_next_round(thread().task);
  return LULL_ABI(suspend)();
}

/// What the pass makes of `lull_yield`: the caller suspends as soon as this returns.
LULL_ABI_EXPORT void LULL_ABI(begin_yield)() {
  Task *task = thread().task;
  queue_for_next_round(task);
  thread().link = &task->frame;
}

/// For the slow path of a waiting function whose fast path is inline.
LULL_ABI_EXPORT LULL_RARELY_CALLED LULL_ASYNC int
LULL_ABI(wait_rarely)(void *first, void *second, int (*wait)(void *, void *)) {
  return wait(first, second);
}

LULL_ASYNC int lull_lift(lull_fn fn, void *arg, void **result) {
  if (int status = lull_yield())
    return status;
  void *value = fn(arg);
  if (result)
    *result = value;
  return 0;
}

void lull_cancel(lull_task *task) {
  if (task->flags & Waiter::cancelled)
    return;
  task->flags |= Waiter::cancelled;
  if (task->shields)
    return;
  task->refusal = -ECANCELED;
  if (task->wait == Wait::yield)
    task->status = -ECANCELED;
  else if (task->wait >= Wait::future && withdraw(task))
    wake_task(task, -ECANCELED);
}

bool lull_task_cancelled(lull_task *task) { return (task->flags & Waiter::cancelled) != 0; }

bool lull_cancelled() { return lull_task_cancelled(current_task()); }

void lull_shield_begin() {
  Task *task = current_task();
  if (++task->shields == 0)
    fatal("lull_shield_begin: shields nest at most %u deep", unsigned{UINT16_MAX});
  task->refusal = 0;
}

void lull_shield_end() {
  Task *task = current_task();
  if (task->shields == 0)
    fatal("lull_shield_end was called outside any shield");
  if (--task->shields == 0 && (task->flags & Waiter::cancelled))
    task->refusal = -ECANCELED;
}
