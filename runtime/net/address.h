// A lull_address as the system's types.
#pragma once

#include <lull/lull.h>

#include <netinet/in.h>
#include <sys/socket.h>

namespace lull::rt {

static_assert(sizeof(lull_address::storage) >= sizeof(sockaddr_storage));

template <class T = sockaddr> T *native(lull_address *address) {
  return reinterpret_cast<T *>(address->storage);
}

template <class T = sockaddr> const T *native(const lull_address *address) {
  return reinterpret_cast<const T *>(address->storage);
}

inline int family_of(const lull_address *address) { return native(address)->sa_family; }

/// Asks the system's resolver, which blocks unless `flags` has AI_NUMERICHOST. Returns as
/// `lull_resolve` does.
int look_up(const char *host, uint16_t port, int flags, lull_address *addresses, size_t capacity);

} // namespace lull::rt
