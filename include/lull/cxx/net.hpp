// Stream sockets: TCP over IPv4 and IPv6, and Unix. Include <lull/lull.hpp>.
//
// A call that takes a `limit` throws TimedOut if it has to wait and the limit is satisfied first. A
// limit is any Wait but a park, and is usually a duration. No call gives EINTR or raises SIGPIPE.
#ifndef LULL_CXX_NET_HPP
#define LULL_CXX_NET_HPP

#include "wait.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace lull {
namespace detail {

/// The C API would read only the part in front of a null character.
inline const char *whole_text(const std::string &text) {
  if (text.find('\0') != std::string::npos)
    throw_status(-EINVAL, "a name holds a null character");
  return text.c_str();
}

} // namespace detail

/// A plain value: an IP address with a port, or a Unix socket's path.
class Address {
public:
  Address(const lull_address &address) noexcept : address_(address) {}

  /// From a numeric address such as "127.0.0.1" or "::". Throws for anything else.
  static Address ip(const std::string &ip, std::uint16_t port) {
    lull_address address;
    detail::check(lull_address_ip(&address, detail::whole_text(ip), port), ip.c_str());
    return address;
  }

  /// From a Unix socket's path. Throws if it is empty or too long.
  static Address path(const std::string &path) {
    lull_address address;
    detail::check(lull_address_unix(&address, detail::whole_text(path)), path.c_str());
    return address;
  }

  /// The port, or 0 for a path.
  std::uint16_t port() const noexcept { return lull_address_port(&address_); }

  /// "127.0.0.1:80", "[::1]:80" or the path.
  std::string text() const {
    char text[LULL_ADDRESS_TEXT_SIZE];
    return lull_address_text(&address_, text);
  }

  const lull_address *native() const noexcept { return &address_; }

private:
  lull_address address_;
};

/// Waits while the blocking pool looks the name up, and returns up to 32 addresses, best first.
/// The error is ENOENT for an unknown name, and EAGAIN for a temporary failure.
inline std::vector<Address> resolve(const std::string &host, std::uint16_t port, Wait limit = {}) {
  std::vector<lull_address> found(32);
  int count = detail::call_waiting<lull_resolve>(detail::whole_text(host), port, found.data(),
                                                 found.size(), limit.native());
  return {found.begin(), found.begin() + detail::check(count, host.c_str())};
}

/// What Socket and Listener share. One owns its descriptor and belongs to one loop, and any number
/// of tasks may use it at once. It can be moved. Calls on a closed one throw EBADF.
class Endpoint {
public:
  /// Closes the descriptor, as the destructor does. Calls that are under way throw EBADF.
  void close() noexcept { socket_.reset(); }

  /// The same, but returns the descriptor open: for instance, for another thread to adopt.
  [[nodiscard]] int release() {
    int descriptor = lull_socket_release(need("release"));
    socket_.take();
    return descriptor;
  }

  bool is_open() const noexcept { return socket_.get() != nullptr; }

  /// The descriptor, for socket options and for `readable` and `writable`. Do not close it.
  int fd() const { return lull_socket_fd(need("fd")); }

  Address local_address() const { return ask<lull_socket_local_address>("local_address"); }

  /// For the C API. The socket stays this object's.
  lull_socket *native() const noexcept { return socket_.get(); }

protected:
  Endpoint() = default;
  explicit Endpoint(lull_socket *socket) noexcept : socket_(socket) {}

  lull_socket *need(const char *operation) const { return socket_.need(EBADF, operation); }

  static lull_socket *adopted(int fd) {
    lull_socket *socket = nullptr;
    detail::check(lull_socket_adopt(&socket, fd), "adopt");
    return socket;
  }

  template <auto question> Address ask(const char *operation) const {
    lull_address address;
    detail::check(question(need(operation), &address), operation);
    return address;
  }

private:
  detail::Handle<lull_socket, lull_socket_close> socket_;
};

/// A connection. TCP connections made here have TCP_NODELAY set.
class Socket : public Endpoint {
public:
  /// A closed socket.
  Socket() = default;

  /// Waits for a connection to the address.
  static Socket connect(const Address &address, Wait limit = {}) {
    lull_socket *socket = nullptr;
    detail::check(
        detail::call_waiting<lull_socket_connect>(&socket, address.native(), limit.native()),
        "connect");
    return Socket(socket);
  }

  /// Waits for a connection to the first of the host's addresses that takes one.
  static Socket connect(const std::string &host, std::uint16_t port, Wait limit = {}) {
    lull_socket *socket = nullptr;
    detail::check(detail::call_waiting<lull_socket_connect_host>(&socket, detail::whole_text(host),
                                                                 port, limit.native()),
                  "connect");
    return Socket(socket);
  }

  /// Takes over a connected stream socket. If this throws, the descriptor is still the caller's.
  static Socket adopt(int fd) { return Socket(adopted(fd)); }

  /// Waits for data and returns the number of bytes read: 0 at the end of the stream, or if there
  /// is no room.
  [[nodiscard]] LULL_THIN std::size_t read(void *buffer, std::size_t size, Wait limit = {}) {
    return transfer<lull_socket_read>("read", buffer, size, limit);
  }
  [[nodiscard]] LULL_THIN std::size_t read(std::span<char> buffer, Wait limit = {}) {
    return read(buffer.data(), buffer.size(), limit);
  }

  /// Waits for room and returns the number of bytes written.
  [[nodiscard]] LULL_THIN std::size_t write(const void *data, std::size_t size, Wait limit = {}) {
    return transfer<lull_socket_write>("write", data, size, limit);
  }
  [[nodiscard]] LULL_THIN std::size_t write(std::string_view data, Wait limit = {}) {
    return write(data.data(), data.size(), limit);
  }

  /// Waits until every byte is written. If it throws, some may have gone; `write` counts them.
  LULL_THIN void write_all(const void *data, std::size_t size, Wait limit = {}) {
    transfer<lull_socket_write_all>("write", data, size, limit);
  }
  LULL_THIN void write_all(std::string_view data, Wait limit = {}) {
    write_all(data.data(), data.size(), limit);
  }

  /// Ends this side's writing, so that the peer reads the end of the stream.
  void shutdown() { detail::check(lull_socket_shutdown(need("shutdown")), "shutdown"); }

  Address peer_address() const { return ask<lull_socket_peer_address>("peer_address"); }

private:
  friend class Listener;
  explicit Socket(lull_socket *socket) noexcept : Endpoint(socket) {}

  template <auto move_bytes>
  LULL_THIN std::size_t transfer(const char *operation, auto *bytes, std::size_t size, Wait limit) {
    return static_cast<std::size_t>(detail::check(
        detail::call_waiting<move_bytes>(need(operation), bytes, size, limit.native()), operation));
  }
};

class Listener : public Endpoint {
public:
  /// A closed listener.
  Listener() = default;

  /// Binds and listens. Port 0 picks a free port, which `local_address` tells. The flags are
  /// LULL_LISTEN_SHARED_PORT, for one listener on each thread, and LULL_LISTEN_IPV6_ONLY.
  explicit Listener(const Address &address, unsigned flags = 0)
      : Endpoint(listening(address, flags)) {}

  /// Takes over a listening stream socket. If this throws, the descriptor is still the caller's.
  static Listener adopt(int fd) { return Listener(adopted(fd)); }

  /// Waits for a connection. While the process is out of descriptors it retries at intervals.
  [[nodiscard]] Socket accept(Wait limit = {}) {
    lull_socket *socket = nullptr;
    detail::check(detail::call_waiting<lull_socket_accept>(need("accept"), &socket, limit.native()),
                  "accept");
    return Socket(socket);
  }

private:
  explicit Listener(lull_socket *socket) noexcept : Endpoint(socket) {}

  static lull_socket *listening(const Address &address, unsigned flags) {
    lull_socket *socket = nullptr;
    if (int status = lull_socket_listen(&socket, address.native(), flags))
      detail::throw_status(status, ("listen on " + address.text()).c_str());
    return socket;
  }
};

} // namespace lull

#endif
