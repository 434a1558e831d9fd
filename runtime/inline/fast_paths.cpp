// What the pass puts in place of a call of the runtime, in a loop of a specialised function.
//
// This file is no part of the libraries. It is compiled to bitcode, which the compiler library
// carries, so whatever it reaches is part of the ABI. `lull_inline_NAME` stands for `lull_NAME`.
// A path that calls anything makes every resume save registers, so rare cases call only functions
// that never return or that preserve them.
#include "core/task.h"
#include "sync/mutex.h"
#include "sync/transfer.h"

using namespace lull::rt;

LULL_ABI_EXPORT LULL_RARELY_CALLED void *LULL_ABI(refill)(unsigned size_class);
LULL_ABI_EXPORT LULL_RARELY_CALLED
    __attribute__((cold)) int LULL_ABI(wait_rarely)(void *first, void *second, void *wait);

/// Leaves the call to the library, with the budget as it was.
template <class Wait> static int leave_to(Wait *wait, void *first, void *second = nullptr) {
  --thread().ticks;
  return LULL_ABI(wait_rarely)(first, second, reinterpret_cast<void *>(wait));
}

template <Side side, class Wait>
static int transfer(lull_channel *channel, void *item, Wait *whole) {
  if (would_wait<side>(channel))
    return wait_to_transfer<side>(channel, item);
  if (budget_is_spent() || channel->item_size != word_item) [[unlikely]]
    return leave_to(whole, channel, item);
  return attempt<side>(channel, item, word_item);
}

extern "C" {

lull_task *lull_inline_spawn_owned(lull_fn fn, void *arg, void (*drop)(void *)) {
  if (!thread().free[task_class]) [[unlikely]]
    return spawn_in(LULL_ABI(refill)(task_class), fn, arg, drop);
  return spawn_in(take_block(task_class), fn, arg, drop);
}

lull_task *lull_inline_spawn(lull_fn fn, void *arg) {
  return lull_inline_spawn_owned(fn, arg, nullptr);
}

int lull_inline_join(lull_task *task, void **result) { return join(task, result); }

void lull_inline_task_drop(lull_task *task) {
  if (!drop_handle(task)) {
    lull_task_drop(task);
    __builtin_unreachable();
  }
}

lull_outcome lull_inline_task_take(lull_task *task) { return take_outcome(task); }

int lull_inline_mutex_lock(lull_mutex *mutex) {
  return lock(mutex, [](lull_mutex *same) { return leave_to(lull_mutex_lock, same); });
}

void lull_inline_mutex_unlock(lull_mutex *mutex) {
  if (!unlock(mutex)) {
    lull_mutex_unlock(mutex);
    __builtin_unreachable();
  }
}

int lull_inline_channel_send(lull_channel *channel, const void *item) {
  return transfer<Side::send>(channel, const_cast<void *>(item), lull_channel_send);
}

int lull_inline_channel_recv(lull_channel *channel, void *item) {
  return transfer<Side::recv>(channel, item, lull_channel_recv);
}
}
