// Listens, accepts and connects.
#include "net/address.h"
#include "net/socket.h"

#include <limits.h>
#include <netinet/tcp.h>

using namespace lull::rt;

namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int64_t first_pause = millisecond;
constexpr unsigned most_doublings = 6;

bool set_option(const lull_socket *socket, int level, int name, int value) {
  return setsockopt(socket->fd, level, name, &value, sizeof value) == 0;
}

int open_socket(lull_socket **made, const lull_address *address) {
  if (int error = start_poller())
    return error;
  int fd = socket(family_of(address), SOCK_STREAM | socket_flags, 0);
  if (fd < 0)
    return -errno;
  *made = own(fd, family_of(address) != AF_UNIX);
  // A listener passes this on to the connections that it accepts.
  if (family_of(address) != AF_UNIX)
    set_option(*made, IPPROTO_TCP, TCP_NODELAY, 1);
  return 0;
}

/// Hands the socket out if its set-up has worked, and otherwise closes it.
int hand_out(lull_socket *socket, int status, lull_socket **destination) {
  if (status == 0)
    *destination = socket;
  else
    lull_socket_close(socket);
  return status;
}

int bind_and_listen(lull_socket *socket, const lull_address *address, unsigned flags) {
  int family = family_of(address);
  bool listens =
      (family == AF_UNIX || set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1)) &&
      (!(flags & LULL_LISTEN_SHARED_PORT) || set_option(socket, SOL_SOCKET, SO_REUSEPORT, 1)) &&
      (family != AF_INET6 ||
       set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, (flags & LULL_LISTEN_IPV6_ONLY) != 0)) &&
      bind(socket->fd, native(address), address->size) == 0 && listen(socket->fd, INT_MAX) == 0;
  return listens ? 0 : -errno;
}

/// For a shortage whose end no event announces. Waits a little longer at each attempt.
int back_off(lull_socket *socket, unsigned attempt, lull_wait limit) {
  uint32_t epoch = socket->epoch;
  int64_t pause = first_pause << __builtin_elementwise_min(attempt, most_doublings);
  int status = await_within(lull_deadline_after(pause), limit);
  return status == 0 && socket->epoch != epoch ? -EBADF : status;
}

bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

/// An error of one queued connection, which says nothing of the listener.
bool is_lost_connection(int error) {
  return error == EINTR || error == ECONNABORTED || error == EPROTO || error == ENETDOWN ||
         error == ENETUNREACH || error == EHOSTDOWN || error == EHOSTUNREACH;
}

[[gnu::noinline]] int pending_error(const lull_socket *socket) {
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket->fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? -error : -errno;
}

int establish(lull_socket *socket, const lull_address *address, lull_wait limit) {
  int status = 0;
  for (unsigned attempt = 0; status == 0; ++attempt) {
    if (connect(socket->fd, native(address), address->size) == 0 || errno == EISCONN)
      break;
    if (errno == EAGAIN) // The backlog of a Unix listener is full.
      status = back_off(socket, attempt, limit);
    else if (errno != EINPROGRESS && errno != EALREADY && errno != EINTR)
      status = -errno;
    else if (status = await_ready(socket, writing, limit); status == 0)
      status = pending_error(socket);
  }
  return status;
}

} // namespace

int lull_socket_listen(lull_socket **listener, const lull_address *address, unsigned flags) {
  *listener = nullptr;
  if (flags & ~unsigned{LULL_LISTEN_SHARED_PORT | LULL_LISTEN_IPV6_ONLY})
    return -EINVAL;
  lull_socket *socket = nullptr;
  if (int error = open_socket(&socket, address))
    return error;
  return hand_out(socket, bind_and_listen(socket, address, flags), listener);
}

int lull_socket_accept(lull_socket *listener, lull_socket **connection, lull_wait limit) {
  *connection = nullptr;
  for (unsigned shortages = 0;;) {
    if (int status = budget_is_spent() ? give_way(listener) : 0)
      return status;
    int fd = accept4(listener->fd, nullptr, nullptr, socket_flags);
    if (fd >= 0) {
      *connection = own(fd, !listener->hides_marks);
      return 0;
    }
    int status = 0;
    if (errno == EAGAIN)
      status = await_ready(listener, reading, limit);
    else if (is_shortage(errno))
      status = back_off(listener, shortages++, limit);
    else if (!is_lost_connection(errno))
      status = -errno;
    if (status != 0)
      return status;
  }
}

int lull_socket_connect(lull_socket **connection, const lull_address *address, lull_wait limit) {
  *connection = nullptr;
  if (budget_is_spent())
    lull_yield();
  // The peer would see a connection that a cancelled caller only began.
  if (int refusal = thread().task->refusal)
    return refusal;
  lull_socket *socket = nullptr;
  if (int error = open_socket(&socket, address))
    return error;
  return hand_out(socket, establish(socket, address, limit), connection);
}
