// The steps of a send or a receive between the tasks of one loop.
#pragma once

#include "sync/channel.h"

namespace lull::rt {

/// Items of this size are copied inline, on a path that calls nothing.
constexpr size_t word_item = sizeof(void *);

inline constexpr auto wake_oldest = [](WaitList &list, int status) -> Waiter * {
  if (!list.first)
    return nullptr;
  Waiter *waiter = take_first(list);
  wake_task(waiter, status);
  return waiter;
};

enum class Side : bool { send, recv };

template <Side side> inline bool would_wait(const lull_channel *channel) {
  if constexpr (side == Side::send)
    return !channel->receivers.first && channel->count == channel->capacity && !channel->closed;
  else
    return channel->count == 0 && !channel->senders.first && !channel->closed;
}

template <Side side>
[[gnu::always_inline]] inline int attempt(lull_channel *channel, void *item, size_t size) {
  if constexpr (side == Side::send)
    return channel->try_send(item, size, wake_oldest);
  else
    return channel->try_recv(item, size, wake_oldest);
}

template <Side side>
[[gnu::always_inline]] inline int wait_to_transfer(lull_channel *channel, void *item) {
  thread().task->payload.pointer = item;
  return side == Side::send ? wait_in(channel->senders, Wait::channel_send)
                            : wait_in(channel->receivers, Wait::channel_recv);
}

} // namespace lull::rt
