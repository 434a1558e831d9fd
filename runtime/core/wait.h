// The one way to wait, and the one way to wake.
//
// 1. A task waits by joining a list and suspending. Whoever takes it off the list decides the wait:
//    it does the waiter's work, such as copying an item, and gives the status.
// 2. A wake only queues the task. So no program code runs while a list is being changed.
// 3. Cancellation withdraws the waiter and decides the wait like any other wake.
// 4. A waiter may be one branch of a wait on several things. Waking it withdraws its siblings, so
//    take waiters off a list one at a time.
//
// `return wait_in(...)` needs no frame: the status goes straight to the caller's.
#pragma once

#include "core/state.h"

/// Suspends the running task until it is woken, and returns the wake's status. The pass expands
/// each call; nothing defines it.
extern "C" int LULL_ABI(suspend)();

namespace lull::rt {

// The first waiter's `previous` is the last, and the last one's `next` is the list's address with
// the low bit set. So a waiter can leave from anywhere without being told which list it is in.

inline bool is_list_end(const Waiter *next) { return (reinterpret_cast<uintptr_t>(next) & 1) != 0; }

inline WaitList *list_at_end(Waiter *end) {
  return reinterpret_cast<WaitList *>(reinterpret_cast<char *>(end) - 1);
}

/// The list that an enlisted waiter leads, or null if an older waiter is in front of it.
inline WaitList *list_led_by(const Waiter *waiter) {
  return is_list_end(waiter->previous->next) ? list_at_end(waiter->previous->next) : nullptr;
}

inline void append(WaitList &list, Waiter *waiter) {
  waiter->next = reinterpret_cast<Waiter *>(reinterpret_cast<char *>(&list) + 1);
  if (Waiter *first = list.first) {
    waiter->previous = first->previous;
    first->previous->next = waiter;
    first->previous = waiter;
  } else {
    waiter->previous = waiter;
    list.first = waiter;
  }
}

/// Takes the oldest waiter off a list that is not empty.
inline Waiter *take_first(WaitList &list) {
  Waiter *first = list.first;
  if (Waiter *second = first->next; is_list_end(second)) {
    list.first = nullptr;
  } else {
    second->previous = first->previous;
    list.first = second;
  }
  return first;
}

inline void unlink(Waiter *waiter) {
  if (WaitList *list = list_led_by(waiter)) {
    take_first(*list);
    return;
  }
  Waiter *previous = waiter->previous;
  previous->next = waiter->next;
  Waiter *after = is_list_end(waiter->next) ? list_at_end(waiter->next)->first : waiter->next;
  after->previous = previous;
}

inline void enqueue(Waiter *task) {
  task->next = nullptr;
  *thread().ready_tail = task;
  thread().ready_tail = &task->next;
}

/// Decides the wait of a task that is in no list.
inline void wake_task(Waiter *task, int status) {
  task->status = int16_t(status);
  task->wait = Wait::decided;
  enqueue(task);
}

/// The same for a waiter that may be a branch.
inline void wake(Waiter *waiter, int status) {
  if (waiter->flags & Waiter::branch) [[unlikely]] {
    auto *branch = static_cast<Branch *>(waiter);
    return branch->decide(branch, status);
  }
  wake_task(waiter, status);
}

inline void wake_all(WaitList &list, int status) {
  while (list.first)
    wake(take_first(list), status);
}

/// Takes a waiter out of its wait, unless that can no longer be refused.
inline bool withdraw(Waiter *waiter) {
  if (auto *special = thread().withdraw[size_t(waiter->wait)])
    return special(waiter);
  unlink(waiter);
  return true;
}

/// Puts the running task in the list, or returns the status with which it is refused.
inline int enlist(WaitList &list, Wait kind) {
  Task *task = thread().task;
  if (task->refusal) [[unlikely]]
    return task->refusal;
  task->wait = kind;
  append(list, task);
  return 0;
}

[[gnu::always_inline]] inline int wait_in(WaitList &list, Wait kind) {
  if (int refusal = enlist(list, kind)) [[unlikely]]
    return refusal;
  return LULL_ABI(suspend)();
}

/// The wait list that a public structure holds as a word.
inline WaitList &as_wait_list(uintptr_t &word) { return *reinterpret_cast<WaitList *>(&word); }

constexpr unsigned budget_per_turn = 128;
static_assert(budget_per_turn < Thread::ticks_per_turn);

/// Counts an operation that may find its work ready. When this is true, yield first.
inline bool budget_is_spent() { return ++thread().ticks % budget_per_turn == 0; }

} // namespace lull::rt
