// The loop's record of each descriptor number that it has waited on. Records never move and outlive
// their descriptors, so a task that resumes can always ask whether its descriptor was closed.
//
// The payload of a waiter of kind `descriptor` is the Descriptor.
#pragma once

#include "events/events.h"

namespace lull::rt {

struct Poller;

enum Direction : uint8_t { reading, writing };

constexpr uint8_t bit(Direction direction) { return uint8_t(1 << direction); }

struct Descriptor {
  WaitList waiters[2];
  int fd;
  /// Counts the times that this number was closed through the runtime.
  uint32_t epoch;
  /// The poller's own.
  uint32_t registration;
  /// The directions that the poller was last told of.
  uint8_t watched;
  /// It belongs to a socket, so nobody closes or replaces it unseen.
  bool owned : 1;
  /// A read may now stop short of what there is to read: the end of the stream, or urgent data.
  bool has_mark : 1;
  /// A read may also stop short with no event to say so, as at descriptors in a Unix stream.
  bool hides_marks : 1;
  bool is_doubted : 1;
  /// For a socket: the directions that are worth trying.
  uint8_t ready;
  Descriptor *next_doubted;

  uint8_t wanted() const {
    return (waiters[reading].first ? bit(reading) : 0) |
           (waiters[writing].first ? bit(writing) : 0);
  }
};

struct Descriptors {
  static constexpr unsigned page_size = 128;

  /// Null until the first wait.
  Poller *poller;
  Descriptor **pages;
  size_t page_count;
  /// Sockets that hide marks and were taken as drained. A poller that reports only edges must
  /// look at these again, soon and before it sleeps.
  Descriptor *doubted;

  /// Null if there is no record.
  Descriptor *find(int fd) const {
    size_t page = unsigned(fd) / page_size;
    return page < page_count && pages[page] ? &pages[page][unsigned(fd) % page_size] : nullptr;
  }
};

/// The record of a descriptor that is open.
Descriptor &descriptor_of(int fd);

/// Asks the system. Returns as `lull_wait_kind::check`.
int check_now(int fd, Direction direction);

/// Opens this thread's poller if need be. Returns 0 or a negative errno.
int start_poller();

/// Whether a waiter may join without telling the poller.
inline bool stays_watched(const Descriptor &descriptor, Direction direction) {
  return descriptor.owned && (descriptor.watched & bit(direction));
}

inline void join_watched(Descriptor &descriptor, Direction direction, Waiter *waiter) {
  ++thread().events->descriptors.waiters;
  expect_events();
  waiter->payload.pointer = &descriptor;
  append(descriptor.waiters[direction], waiter);
}

/// After a short read, which saves the call that would say that the socket is drained.
inline void take_as_drained(Descriptor &descriptor) {
  descriptor.ready &= ~bit(reading);
  if (!descriptor.hides_marks || descriptor.is_doubted)
    return;
  Descriptors &table = *thread().events->descriptors.table;
  descriptor.is_doubted = true;
  descriptor.next_doubted = table.doubted;
  table.doubted = &descriptor;
}

/// Returns as `lull_wait_kind::enlist`.
int enlist_on(Descriptor &descriptor, Direction direction, Waiter *waiter);

/// Marks the direction as worth trying, and wakes its waiters with the status.
[[gnu::always_inline]] inline void report(Descriptor &descriptor, Direction direction, int status) {
  descriptor.ready |= bit(direction);
  while (descriptor.waiters[direction].first) {
    --thread().events->descriptors.waiters;
    wake(take_first(descriptor.waiters[direction]), status);
  }
}

/// The same in both directions.
void report(Descriptor &descriptor, int status);

/// Fails the waiters, and leaves the record ready for the number's next use.
void retire(Descriptor &descriptor);

} // namespace lull::rt
