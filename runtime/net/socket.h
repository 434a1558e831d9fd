// A socket is the loop's record of its descriptor, marked as owned. So its memory outlives it, and
// a call that has waited learns of a close from the record's epoch.
#pragma once

#include "io/descriptors.h"
#include "sync/any.h"

struct lull_socket : lull::rt::Descriptor {};

namespace lull::rt {

/// For a non-blocking stream socket, once the poller has started.
lull_socket *own(int fd, bool is_tcp);

/// For a caller that has just found the socket not ready. Returns 0 when it is worth trying again.
LULL_ASYNC int await_ready(lull_socket *socket, Direction direction, lull_wait limit);

/// The budget's yield. Returns 0, or -EBADF if the socket was closed meanwhile.
LULL_ASYNC int give_way(lull_socket *socket);

} // namespace lull::rt
