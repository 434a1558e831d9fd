// What the runtime needs from the system's way of waiting for descriptors. One of poller_epoll.cpp
// and poller_poll.cpp implements it.
#pragma once

#include "io/descriptors.h"

#if defined(__linux__) && !defined(LULL_USE_POLL)
#define LULL_USE_EPOLL
#endif

namespace lull::rt::poller {

/// Returns 0 or a negative errno.
int open(Poller **made);
void close(Poller *self);

/// In a forked child: stops sharing anything with the parent. It only makes system calls.
void part_from_parent(Poller *self);

/// A waiter is about to join in that direction. From now on, report the descriptor when it is ready
/// for any of its waiters. An owned one need only be reported when it becomes so, since its user
/// has seen it not ready. Returns as `lull_wait_kind::enlist`.
int watch(Poller *self, Descriptor &descriptor, Direction direction);

/// The descriptor is about to be closed or given away.
void forget(Poller *self, Descriptor &descriptor);

/// Collects events, waiting up to `timeout` for the first. It may return early.
void wait(Poller *self, int64_t timeout);

/// Calls `report` for what `wait` has collected.
void dispatch(Poller *self, Descriptors &table);

/// Ends the current or the next `wait`, and makes `host_fd` readable. Any thread may call it.
void interrupt(Poller *self);

/// A host waits on this descriptor in place of `wait`, for at most that long.
int host_fd(Poller *self);
int64_t host_timeout(Poller *self);

} // namespace lull::rt::poller
