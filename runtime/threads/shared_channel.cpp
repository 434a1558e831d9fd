// A channel that crosses threads: the item queue under a lock, with a park for each waiter.
//
// Winning a waiter's park is what commits a transfer, so a cancel either comes first or not at all.
// The item is copied after that but under the same lock, and a waiter takes the lock before it
// returns.
#include "core/pins.h"
#include "sync/channel.h"
#include "sync/park.h"
#include "threads/lock.h"

using namespace lull::rt;

struct lull_shared_channel : ItemQueue {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  /// Tickets that will take the lock again. The last frees a channel that was freed meanwhile.
  size_t holders = 0;
  bool freed = false;
};

namespace {

/// Stands in the queue for a task that waits on a park. It is a pin, so that it leaves the queue
/// even if the task's thread ends first.
struct Ticket : FinalisedPin, Waiter {
  /// Null until the ticket holds the channel.
  lull_shared_channel *channel;
  /// Null until it is queued.
  lull_waker *waker;
};

void hold(Ticket *ticket, lull_shared_channel *locked) {
  locked->holders += !ticket->channel;
  ticket->channel = locked;
}

void destroy(lull_shared_channel *channel) {
  pthread_mutex_destroy(&channel->mutex);
  give_back(channel, channel->ring_end - reinterpret_cast<char *>(channel));
}

void hand_in(FinalisedPin *pin) {
  auto *ticket = static_cast<Ticket *>(pin);
  lull_shared_channel *channel = ticket->channel;
  if (!channel)
    return;
  bool is_last = false;
  {
    Locked locked(channel->mutex);
    if (ticket->wait != Wait::decided)
      unlink(ticket);
    is_last = --channel->holders == 0 && channel->freed;
  }
  if (ticket->waker)
    lull_waker_drop(ticket->waker);
  if (is_last)
    destroy(channel);
}

Ticket *new_ticket() {
  auto *ticket = static_cast<Ticket *>(push_pin(sizeof(Ticket), Pin::guard));
  ticket->finalise = hand_in;
  ticket->wait = Wait::decided;
  ticket->channel = nullptr;
  ticket->waker = nullptr;
  return ticket;
}

class WakeOldest {
public:
  WakeOldest() = default;
  WakeOldest(const WakeOldest &) = delete;
  /// Declared before the lock, this rouses the waiter's loop after the lock is released.
  ~WakeOldest() { wake.finish(); }

  Waiter *operator()(WaitList &list, int status) {
    wake.finish();
    while (list.first) {
      auto *ticket = static_cast<Ticket *>(take_first(list));
      ticket->wait = Wait::decided;
      ticket->status = int16_t(status);
      if (wake.claim(ticket->waker))
        return ticket;
    }
    return nullptr;
  }

private:
  Wake wake;
};

/// If the transfer would wait, queues the ticket unless that is null.
[[gnu::noinline]] int attempt(lull_shared_channel *channel, Wait side, void *item, Ticket *ticket) {
  WakeOldest wake_oldest;
  Locked locked(channel->mutex);
  if (channel->freed)
    return -EPIPE;
  bool sends = side == Wait::channel_send;
  int status = sends ? channel->try_send(item, channel->item_size, wake_oldest)
                     : channel->try_recv(item, channel->item_size, wake_oldest);
  if (status == -EAGAIN && ticket) {
    hold(ticket, channel);
    ticket->wait = side;
    ticket->payload.pointer = item;
    ticket->waker = as_waker(new_park(sizeof(lull_park), 1));
    append(sends ? channel->senders : channel->receivers, ticket);
  }
  return status;
}

[[gnu::noinline]] int transfer_with_ticket(lull_shared_channel *channel, Wait side, void *item,
                                           bool yields_first) {
  Ticket *ticket = new_ticket();
  if (yields_first) {
    {
      Locked locked(channel->mutex);
      hold(ticket, channel);
    }
    lull_yield();
  }
  int status = attempt(channel, side, item, ticket);
  if (status == -EAGAIN) {
    status = lull_park_wait(reinterpret_cast<lull_park *>(ticket->waker));
    status = status ? status : ticket->status;
  }
  unpin_to(thread().task, ticket->below);
  return status;
}

int transfer(lull_shared_channel *channel, Wait side, void *item) {
  bool yields_first = budget_is_spent();
  int status = yields_first ? -EAGAIN : attempt(channel, side, item, nullptr);
  return status == -EAGAIN ? transfer_with_ticket(channel, side, item, yields_first) : status;
}

} // namespace

lull_shared_channel *lull_shared_channel_new(size_t item_size, size_t capacity) {
  return ItemQueue::make<lull_shared_channel>(item_size, capacity, obtain);
}

int lull_shared_channel_send(lull_shared_channel *channel, const void *item) {
  return transfer(channel, Wait::channel_send, const_cast<void *>(item));
}

int lull_shared_channel_recv(lull_shared_channel *channel, void *item) {
  return transfer(channel, Wait::channel_recv, item);
}

int lull_shared_channel_try_send(lull_shared_channel *channel, const void *item) {
  return attempt(channel, Wait::channel_send, const_cast<void *>(item), nullptr);
}

int lull_shared_channel_try_recv(lull_shared_channel *channel, void *item) {
  return attempt(channel, Wait::channel_recv, item, nullptr);
}

void lull_shared_channel_close(lull_shared_channel *channel) {
  WakeOldest wake_oldest;
  Locked locked(channel->mutex);
  channel->close(wake_oldest);
}

bool lull_shared_channel_closed(lull_shared_channel *channel) {
  Locked locked(channel->mutex);
  return channel->closed;
}

void lull_shared_channel_free(lull_shared_channel *channel) {
  if (!channel)
    return;
  {
    Locked locked(channel->mutex);
    channel->require_no_waiters("lull_shared_channel_free");
    channel->freed = true;
    if (channel->holders > 0)
      return;
  }
  destroy(channel);
}
