// The idle loop's system calls on WASI, where a program has one thread.
#include "events/system.h"

namespace lull::rt {

void sleep_on(Atomic<uint32_t> & /*word*/, uint32_t /*expected*/, int64_t timeout) {
  KeptErrno kept;
  nanosleep(Timeout(timeout < 0 ? second : timeout).get(), nullptr);
}

void rouse(Atomic<uint32_t> & /*word*/) {}

size_t count_threads() { return 1; }

} // namespace lull::rt
