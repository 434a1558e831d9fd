// Looks names up on the blocking pool. The job holds its own copy of the name and its own results,
// so the caller can stop waiting at any time.
#include "net/address.h"
#include "sync/any.h"
#include "threads/pool.h"

#include <netdb.h>
#include <string.h>

using namespace lull::rt;

namespace {

constexpr size_t most_addresses = 32;

struct Lookup : Job {
  char host[NI_MAXHOST];
  uint16_t port;
  /// A count or a negative errno.
  int outcome;
  lull_address addresses[most_addresses];
};

void run_lookup(Job *job) {
  auto *lookup = static_cast<Lookup *>(job);
  lookup->outcome = look_up(lookup->host, lookup->port, 0, lookup->addresses, most_addresses);
}

} // namespace

int lull_resolve(const char *host, uint16_t port, lull_address *addresses, size_t capacity,
                 lull_wait limit) {
  if (!host || capacity == 0)
    return -EINVAL;
  size_t length = strlen(host);
  if (length == 0)
    return -ENOENT;
  if (length >= NI_MAXHOST)
    return -ENAMETOOLONG;
  if (lull_address_ip(addresses, host, port) == 0)
    return 1;
  if (int refusal = thread().task->refusal)
    return refusal;

  auto *lookup = static_cast<Lookup *>(new_job(sizeof(Lookup), run_lookup));
  memcpy(lookup->host, host, length + 1);
  lookup->port = port;
  int outcome = submit(lookup);
  if (outcome == 0)
    outcome = await_within(lull_wait_park(lookup), limit);
  if (outcome == 0)
    outcome = status_of(lookup);
  if (outcome == 0)
    outcome = lookup->outcome;
  else
    recall(lookup);
  if (outcome > 0) {
    outcome = size_t(outcome) < capacity ? outcome : int(capacity);
    memcpy(addresses, lookup->addresses, outcome * sizeof(lull_address));
  }
  lull_park_drop(lookup);
  end_job(lookup);
  return outcome;
}

int lull_socket_connect_host(lull_socket **connection, const char *host, uint16_t port,
                             lull_wait limit) {
  *connection = nullptr;
  lull_address addresses[most_addresses];
  int count = lull_resolve(host, port, addresses, most_addresses, limit);
  int status = count;
  for (int i = 0; i < count; ++i) {
    status = lull_socket_connect(connection, &addresses[i], limit);
    if (status == 0 || status == -ECANCELED || check(limit) != 0)
      break;
  }
  return status;
}
