// Channels between the tasks of one loop.
#include "sync/transfer.h"

using namespace lull::rt;

namespace {

template <Side side> [[gnu::noinline]] int attempt_any_size(lull_channel *channel, void *item) {
  return attempt<side>(channel, item, channel->item_size);
}

template <Side side> [[gnu::always_inline]] inline int attempt(lull_channel *channel, void *item) {
  if (channel->item_size != word_item)
    return attempt_any_size<side>(channel, item);
  return attempt<side>(channel, item, word_item);
}

template <Side side> int transfer_after_yield(lull_channel *channel, void *item);

template <Side side> [[gnu::always_inline]] inline int transfer(lull_channel *channel, void *item) {
  if (would_wait<side>(channel))
    return wait_to_transfer<side>(channel, item);
  if (budget_is_spent()) [[unlikely]]
    return transfer_after_yield<side>(channel, item);
  return attempt<side>(channel, item);
}

template <Side side> [[gnu::noinline]] int transfer_after_yield(lull_channel *channel, void *item) {
  ++channel->yielders;
  lull_yield();
  --channel->yielders;
  if (!channel->freed)
    return transfer<side>(channel, item);
  if (channel->yielders == 0)
    give_back_lone(channel);
  return -EPIPE;
}

} // namespace

lull_channel *lull_channel_new(size_t item_size, size_t capacity) {
  return ItemQueue::make<lull_channel>(item_size, capacity, obtain_lone);
}

int lull_channel_send(lull_channel *channel, const void *item) {
  return transfer<Side::send>(channel, const_cast<void *>(item));
}

int lull_channel_recv(lull_channel *channel, void *item) {
  return transfer<Side::recv>(channel, item);
}

int lull_channel_try_send(lull_channel *channel, const void *item) {
  return attempt<Side::send>(channel, const_cast<void *>(item));
}

int lull_channel_try_recv(lull_channel *channel, void *item) {
  return attempt<Side::recv>(channel, item);
}

void lull_channel_close(lull_channel *channel) { channel->close(wake_oldest); }

bool lull_channel_closed(lull_channel *channel) { return channel->closed; }

void lull_channel_free(lull_channel *channel) {
  if (!channel)
    return;
  channel->require_no_waiters("lull_channel_free");
  channel->freed = true;
  if (channel->yielders == 0)
    give_back_lone(channel);
}
