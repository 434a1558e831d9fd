// The queue beneath both kinds of channel: a ring of items, and the waiters on either side.
//
// A waiter's payload is its item, and whoever wakes it copies the item first. So receivers wait
// only while the ring is empty, and senders only while it is full. `list_led_by` the oldest waiter
// is the queue's `senders` or `receivers`.
#pragma once

#include "core/memory.h"
#include "core/wait.h"

#include <errno.h>
#include <string.h>

namespace lull::rt {

struct ItemQueue {
  WaitList receivers;
  WaitList senders;
  size_t item_size;
  size_t count;
  size_t capacity;
  char *oldest;
  char *vacant;
  char *ring;
  char *ring_end;
  bool closed;

  /// A zeroed `Channel`, which derives from this, with its ring behind it.
  template <class Channel>
  static Channel *make(size_t item_size, size_t capacity, void *(*get_memory)(size_t)) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(item_size, capacity, &bytes) || bytes > PTRDIFF_MAX)
      fatal("out of memory: a channel of %zu items of %zu bytes", capacity, item_size);
    auto *channel = static_cast<Channel *>(get_memory(sizeof(Channel) + bytes));
    *channel = {};
    channel->item_size = item_size;
    channel->capacity = capacity;
    channel->oldest = channel->vacant = channel->ring = reinterpret_cast<char *>(channel + 1);
    channel->ring_end = channel->ring + bytes;
    return channel;
  }

  // `size` is `item_size`, which a caller may know as a constant. `wake_one(list, status)` wakes
  // the oldest waiter that can still be woken, and returns it or null.

  template <class WakeOne>
  [[gnu::always_inline]] int try_send(const void *item, size_t size, WakeOne &&wake_one) {
    if (Waiter *receiver = wake_one(receivers, 0))
      copy(receiver->payload.pointer, item, size);
    else if (closed) [[unlikely]]
      return -EPIPE;
    else if (count == capacity)
      return -EAGAIN;
    else
      push(item, size);
    return 0;
  }

  template <class WakeOne>
  [[gnu::always_inline]] int try_recv(void *item, size_t size, WakeOne &&wake_one) {
    Waiter *sender = wake_one(senders, 0);
    if (count > 0) {
      pop(item, size);
      if (sender)
        push(sender->payload.pointer, size);
    } else if (sender) {
      copy(item, sender->payload.pointer, size);
    } else {
      return closed ? -EPIPE : -EAGAIN;
    }
    return 0;
  }

  template <class WakeOne> void close(WakeOne &&wake_one) {
    closed = true;
    while (wake_one(receivers, -EPIPE) || wake_one(senders, -EPIPE))
      continue;
  }

  void require_no_waiters(const char *caller) const {
    if (receivers.first || senders.first)
      fatal("%s was called while a task waits on the channel; close it first", caller);
  }

private:
  /// Two tasks may pass the same item, and one of size 0 may be null.
  [[gnu::always_inline]] static void copy(void *to, const void *from, size_t size) {
    if (size > 0)
      memmove(to, from, size);
  }

  [[gnu::always_inline]] char *advance(char *&slot, size_t size) const {
    char *current = slot;
    slot = current + size == ring_end ? ring : current + size;
    return current;
  }

  [[gnu::always_inline]] void push(const void *item, size_t size) {
    ++count;
    copy(advance(vacant, size), item, size);
  }

  [[gnu::always_inline]] void pop(void *item, size_t size) {
    --count;
    copy(item, advance(oldest, size), size);
  }
};

} // namespace lull::rt

struct lull_channel : lull::rt::ItemQueue {
  /// Tasks that are yielding inside a call. They count as no waiters, so the last of them frees a
  /// channel that was freed meanwhile.
  size_t yielders;
  bool freed;
};
