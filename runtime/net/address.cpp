// Makes and prints addresses.
#include "net/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

using namespace lull;
using namespace lull::rt;

static int as_errno(int resolver_error) {
  switch (resolver_error) {
  case EAI_AGAIN:
    return -EAGAIN;
  case EAI_MEMORY:
    return -ENOMEM;
  case EAI_SYSTEM:
    return errno ? -errno : -EIO;
  case EAI_FAIL:
    return -EIO;
  default:
    return -ENOENT;
  }
}

int rt::look_up(const char *host, uint16_t port, int flags, lull_address *addresses,
                size_t capacity) {
  char service[sizeof "65535"];
  snprintf(service, sizeof service, "%u", unsigned{port});
  addrinfo hints{};
  hints.ai_flags = flags | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo *found = nullptr;
  if (int error = getaddrinfo(host, service, &hints, &found))
    return as_errno(error);
  size_t count = 0;
  for (addrinfo *entry = found; entry && count < capacity; entry = entry->ai_next, ++count) {
    addresses[count] = {{}, entry->ai_addrlen};
    memcpy(addresses[count].storage, entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(found);
  return int(count);
}

int lull_address_ip(lull_address *address, const char *ip, uint16_t port) {
  return ip && look_up(ip, port, AI_NUMERICHOST, address, 1) == 1 ? 0 : -EINVAL;
}

int lull_address_unix(lull_address *address, const char *path) {
  size_t length = strlen(path);
  if (length == 0)
    return -EINVAL;
  if (length >= sizeof(sockaddr_un::sun_path))
    return -ENAMETOOLONG;
  *address = {{}, uint32_t(offsetof(sockaddr_un, sun_path) + length + 1)};
  native(address)->sa_family = AF_UNIX;
  memcpy(native<sockaddr_un>(address)->sun_path, path, length + 1);
  return 0;
}

uint16_t lull_address_port(const lull_address *address) {
  if (family_of(address) == AF_INET)
    return ntohs(native<sockaddr_in>(address)->sin_port);
  return family_of(address) == AF_INET6 ? ntohs(native<sockaddr_in6>(address)->sin6_port) : 0;
}

char *lull_address_text(const lull_address *address, char text[LULL_ADDRESS_TEXT_SIZE]) {
  char host[LULL_ADDRESS_TEXT_SIZE - sizeof "[]:65535"];
  text[0] = '\0';
  if (family_of(address) == AF_UNIX)
    snprintf(text, LULL_ADDRESS_TEXT_SIZE, "%.*s", int(sizeof(sockaddr_un::sun_path)),
             native<sockaddr_un>(address)->sun_path);
  else if (getnameinfo(native(address), address->size, host, sizeof host, nullptr, 0,
                       NI_NUMERICHOST) == 0)
    snprintf(text, LULL_ADDRESS_TEXT_SIZE, family_of(address) == AF_INET6 ? "[%s]:%u" : "%s:%u",
             host, unsigned{lull_address_port(address)});
  return text;
}
