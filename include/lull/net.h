/* Stream sockets: TCP over IPv4 and IPv6, and Unix. Include <lull/lull.h>.
 *
 * A call that takes a `limit` returns -ETIMEDOUT if it has to wait and the limit is satisfied
 * first. A limit is any wait but a park: usually lull_deadline_after(ns), or lull_wait_never(). No
 * call gives EINTR or raises SIGPIPE. */
#ifndef LULL_NET_H
#define LULL_NET_H

#include "wait.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Addresses ---- */

/* A plain value. `storage` holds a struct sockaddr of `size` bytes. */
typedef struct lull_address {
  uint64_t storage[16];
  uint32_t size;
} lull_address;

/* Enough for the text of any address, with its terminator. */
#define LULL_ADDRESS_TEXT_SIZE 128

/* From a numeric IPv4 or IPv6 address such as "127.0.0.1" or "::". -EINVAL for anything else. */
LULL_API LULL_NODISCARD int lull_address_ip(lull_address *address, const char *ip, uint16_t port);

/* From a Unix socket's path. -EINVAL if it is empty, -ENAMETOOLONG if it does not fit. */
LULL_API LULL_NODISCARD int lull_address_unix(lull_address *address, const char *path);

/* The port, or 0 for a Unix address. */
LULL_API uint16_t lull_address_port(const lull_address *address);

/* Writes "127.0.0.1:80", "[::1]:80" or the path, and returns `text`. */
LULL_API char *lull_address_text(const lull_address *address, char text[LULL_ADDRESS_TEXT_SIZE]);

/* Looks the name up on the blocking pool, stores up to `capacity` addresses, best first, and
 * returns how many. -ENOENT for an unknown name, -EAGAIN for a temporary failure. A cancel or the
 * limit ends the wait at once. In a forked child, a look-up that was under way at the fork gives
 * -EOWNERDEAD. */
LULL_WAITS LULL_NODISCARD int lull_resolve(const char *host, uint16_t port, lull_address *addresses,
                                           size_t capacity, lull_wait limit);

/* ---- Sockets ---- */

/* Owns its descriptor and belongs to one loop. Any number of tasks may use it at once. TCP
 * sockets made here have TCP_NODELAY set. On failure, a call that makes a socket stores null. */
typedef struct lull_socket lull_socket;

enum {
  /* Several listeners, usually one for each thread, share the port and its connections. */
  LULL_LISTEN_SHARED_PORT = 1,
  /* An IPv6 listener takes no IPv4 connections. */
  LULL_LISTEN_IPV6_ONLY = 2
};

/* Binds and listens. Port 0 picks a free port, which lull_socket_local_address tells. */
LULL_API LULL_NODISCARD int lull_socket_listen(lull_socket **listener, const lull_address *address,
                                               unsigned flags);

/* Waits for a connection. While the process is out of descriptors it retries at intervals, and
 * connections wait in the backlog. */
LULL_WAITS LULL_NODISCARD int lull_socket_accept(lull_socket *listener, lull_socket **connection,
                                                 lull_wait limit);

LULL_WAITS LULL_NODISCARD int lull_socket_connect(lull_socket **connection,
                                                  const lull_address *address, lull_wait limit);

/* Resolves the name and tries its addresses in order. If all fail, returns the last error. */
LULL_WAITS LULL_NODISCARD int lull_socket_connect_host(lull_socket **connection, const char *host,
                                                       uint16_t port, lull_wait limit);

/* Takes over a stream socket, connected or listening, and makes it non-blocking. On failure the
 * descriptor is still the caller's. */
LULL_API LULL_NODISCARD int lull_socket_adopt(lull_socket **socket, int fd);

/* Waits for data and returns the number of bytes read, 0 at the end of the stream or if `size` is
 * 0, or a negative errno. */
LULL_WAITS LULL_NODISCARD ptrdiff_t lull_socket_read(lull_socket *socket, void *buffer, size_t size,
                                                     lull_wait limit);

/* Waits for room and returns the number of bytes written, or a negative errno. */
LULL_WAITS LULL_NODISCARD ptrdiff_t lull_socket_write(lull_socket *socket, const void *data,
                                                      size_t size, lull_wait limit);

/* Writes every byte. After a failure some may have gone; use lull_socket_write to count them. */
LULL_WAITS int lull_socket_write_all(lull_socket *socket, const void *data, size_t size,
                                     lull_wait limit);

/* Ends this side's writing, so that the peer reads the end of the stream. It never waits. */
LULL_API int lull_socket_shutdown(lull_socket *socket);

/* Closes and releases the socket. Calls that are under way on it return -EBADF. Null is ignored. */
LULL_API void lull_socket_close(lull_socket *socket);

/* The same, but returns the descriptor open: for instance, for another thread to adopt. */
LULL_API LULL_NODISCARD int lull_socket_release(lull_socket *socket);

/* The descriptor, for socket options and for lull_wait_read and lull_wait_write. Do not close it.
 */
LULL_API int lull_socket_fd(const lull_socket *socket);

LULL_API int lull_socket_local_address(const lull_socket *socket, lull_address *address);
LULL_API int lull_socket_peer_address(const lull_socket *socket, lull_address *address);

#ifdef __cplusplus
}
#endif

#endif
