// Reads, writes and closes sockets.
#include "net/socket.h"

#include "io/poller.h"
#include "net/address.h"

#include <fcntl.h>

using namespace lull;
using namespace lull::rt;

namespace {

template <Direction direction>
constexpr lull_wait_kind socket_kind{
    .wait = Wait::descriptor,
    .check =
        [](int64_t socket) {
          return int((subject_as<Descriptor>(socket)->ready & bit(direction)) != 0);
        },
    .enlist =
        [](Waiter *branch, int64_t socket) {
          return enlist_on(*subject_as<Descriptor>(socket), direction, branch);
        },
    .epoch = [](int64_t socket) { return subject_as<Descriptor>(socket)->epoch; },
    .is_value = true,
};

/// Inline, so that a read that waits has one frame.
[[gnu::always_inline]] inline int await_inline(lull_socket *socket, Direction direction,
                                               lull_wait limit) {
  socket->ready &= ~bit(direction);
  if (limit.kind)
    return await_within(
        wait_for(direction == reading ? socket_kind<reading> : socket_kind<writing>, socket),
        limit);
  Task *task = thread().task;
  if (int refusal = task->refusal ? task->refusal : enlist_on(*socket, direction, task))
    return refusal;
  task->wait = Wait::descriptor;
  uint32_t epoch = socket->epoch;
  int status = LULL_ABI(suspend)();
  return status == 0 && socket->epoch != epoch ? -EBADF : status;
}

/// A read that the last one has shown to be useless is skipped, unless the call would then fail.
bool is_worth_reading(const lull_socket *socket, lull_wait limit) {
  return (socket->ready & bit(reading)) || thread().task->refusal || check(limit) != 0;
}

int ask_address(int (*ask)(int, sockaddr *, socklen_t *), int fd, lull_address *address) {
  *address = {{}, sizeof address->storage};
  return ask(fd, native(address), &address->size) == 0 ? 0 : -errno;
}

} // namespace

lull_socket *rt::own(int fd) {
  Descriptor &descriptor = descriptor_of(fd);
  // Waits on the raw descriptor wake spuriously, and then register as the socket's.
  report(descriptor, both_directions, 0);
  poller::forget(thread().events->descriptors.table->poller, descriptor);
  descriptor.owned = true;
  descriptor.has_mark = false;
  return static_cast<lull_socket *>(&descriptor);
}

int rt::await_ready(lull_socket *socket, Direction direction, lull_wait limit) {
  return await_inline(socket, direction, limit);
}

[[gnu::noinline]] int rt::give_way(lull_socket *socket) {
  uint32_t epoch = socket->epoch;
  lull_yield();
  return socket->epoch == epoch ? 0 : -EBADF;
}

int lull_socket_adopt(lull_socket **socket, int fd) {
  *socket = nullptr;
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
    return -errno;
  if (type != SOCK_STREAM)
    return -EPROTOTYPE;
  if (descriptor_of(fd).owned)
    return -EEXIST;
  if (int error = start_poller())
    return error;
  if (fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) != 0)
    return -errno;
  *socket = own(fd);
  return 0;
}

ptrdiff_t lull_socket_read(lull_socket *socket, void *buffer, size_t size, lull_wait limit) {
  if (int status = budget_is_spent() ? give_way(socket) : 0) [[unlikely]]
    return status;
  if (size == 0) [[unlikely]]
    return 0;
  for (bool attempt = is_worth_reading(socket, limit);; attempt = true) {
    if (attempt) {
      ssize_t count = recv(socket->fd, buffer, size, 0);
      // A short read has drained the socket, which saves the call that would say so.
      if (count > 0 && size_t(count) < size && !socket->has_mark)
        socket->ready &= ~bit(reading);
      if (count >= 0)
        return count;
      if (errno == EINTR)
        continue;
      if (errno != EAGAIN)
        return -errno;
    }
    if (int status = await_inline(socket, reading, limit))
      return status;
  }
}

ptrdiff_t lull_socket_write(lull_socket *socket, const void *data, size_t size, lull_wait limit) {
  int status = budget_is_spent() ? give_way(socket) : 0;
  while (status == 0) {
    ssize_t count = send(socket->fd, data, size, MSG_NOSIGNAL);
    if (count >= 0) [[likely]]
      return count;
    if (errno != EINTR)
      status = errno == EAGAIN ? await_ready(socket, writing, limit) : -errno;
  }
  return status;
}

int lull_socket_write_all(lull_socket *socket, const void *data, size_t size, lull_wait limit) {
  for (const char *rest = static_cast<const char *>(data); size > 0;) {
    ptrdiff_t count = lull_socket_write(socket, rest, size, limit);
    if (count < 0)
      return int(count);
    rest += count;
    size -= count;
  }
  return 0;
}

int lull_socket_shutdown(lull_socket *socket) {
  return shutdown(socket->fd, SHUT_WR) == 0 ? 0 : -errno;
}

int lull_socket_release(lull_socket *socket) {
  if (!socket->owned)
    fatal("a socket was closed or released twice");
  retire(*socket);
  return socket->fd;
}

void lull_socket_close(lull_socket *socket) {
  if (socket)
    lull_close(lull_socket_release(socket));
}

int lull_socket_fd(const lull_socket *socket) { return socket->fd; }

int lull_socket_local_address(const lull_socket *socket, lull_address *address) {
  return ask_address(getsockname, socket->fd, address);
}

int lull_socket_peer_address(const lull_socket *socket, lull_address *address) {
  return ask_address(getpeername, socket->fd, address);
}
