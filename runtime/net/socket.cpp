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

/// Suspends a task that has joined the socket's waiters.
[[gnu::always_inline]] inline int suspend_on(lull_socket *socket) {
  thread().task->wait = Wait::descriptor;
  uint32_t epoch = socket->epoch;
  int status = LULL_ABI(suspend)();
  return status == 0 && socket->epoch != epoch ? -EBADF : status;
}

// The socket never blocks, so neither of these is interrupted.

[[gnu::always_inline]] inline ptrdiff_t try_read(lull_socket *socket, void *buffer, size_t size) {
  ssize_t count = recv(socket->fd, buffer, size, 0);
  if (count < 0) [[unlikely]]
    return -errno;
  if (count > 0 && size_t(count) < size && !socket->has_mark)
    take_as_drained(*socket);
  return count;
}

[[gnu::always_inline]] inline ptrdiff_t try_write(lull_socket *socket, const void *data,
                                                  size_t size) {
  ssize_t count = send(socket->fd, data, size, MSG_NOSIGNAL);
  return count < 0 ? -errno : count;
}

[[gnu::noinline]] ptrdiff_t read_in_general(lull_socket *socket, void *buffer, size_t size,
                                            lull_wait limit) {
  if (int status = budget_is_spent() ? give_way(socket) : 0)
    return status;
  if (size == 0)
    return 0;
  // A drained socket is still tried if the call would otherwise fail without waiting.
  bool tries = (socket->ready & bit(reading)) || thread().task->refusal || check(limit) != 0;
  ptrdiff_t count = tries ? try_read(socket, buffer, size) : -EAGAIN;
  while (count == -EAGAIN) {
    int status = await_ready(socket, reading, limit);
    count = status ? status : try_read(socket, buffer, size);
  }
  return count;
}

/// The usual read of a request or a reply, with a small frame and no call before the wait.
[[gnu::noinline]] ptrdiff_t read_drained(lull_socket *socket, void *buffer, size_t size) {
  join_watched(*socket, reading, thread().task);
  if (int status = suspend_on(socket)) [[unlikely]]
    return status;
  ptrdiff_t count = try_read(socket, buffer, size);
  return count == -EAGAIN ? read_in_general(socket, buffer, size, {}) : count;
}

int ask_address(int (*ask)(int, sockaddr *, socklen_t *), int fd, lull_address *address) {
  *address = {{}, sizeof address->storage};
  return ask(fd, native(address), &address->size) == 0 ? 0 : -errno;
}

} // namespace

lull_socket *rt::own(int fd, bool is_tcp) {
  Descriptor &descriptor = descriptor_of(fd);
  // Waits on the raw descriptor wake spuriously, and then register as the socket's.
  report(descriptor, 0);
  poller::forget(thread().events->descriptors.table->poller, descriptor);
  descriptor.owned = true;
  descriptor.has_mark = false;
  descriptor.hides_marks = !is_tcp;
  return static_cast<lull_socket *>(&descriptor);
}

[[gnu::noinline]] int rt::await_ready(lull_socket *socket, Direction direction, lull_wait limit) {
  socket->ready &= ~bit(direction);
  if (limit.kind)
    return await_within(
        wait_for(direction == reading ? socket_kind<reading> : socket_kind<writing>, socket),
        limit);
  Task *task = thread().task;
  if (int refusal = task->refusal ? task->refusal : enlist_on(*socket, direction, task))
    return refusal;
  return suspend_on(socket);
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
  int protocol = 0;
  getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &size);
  *socket = own(fd, protocol == IPPROTO_TCP);
  return 0;
}

ptrdiff_t lull_socket_read(lull_socket *socket, void *buffer, size_t size, lull_wait limit) {
  if (limit.kind || size == 0 || (socket->ready & bit(reading)) || thread().task->refusal ||
      !stays_watched(*socket, reading))
    return read_in_general(socket, buffer, size, limit);
  return read_drained(socket, buffer, size);
}

ptrdiff_t lull_socket_write(lull_socket *socket, const void *data, size_t size, lull_wait limit) {
  int status = budget_is_spent() ? give_way(socket) : 0;
  while (status == 0) {
    if (ptrdiff_t count = try_write(socket, data, size); count != -EAGAIN) [[likely]]
      return count;
    status = await_ready(socket, writing, limit);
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
