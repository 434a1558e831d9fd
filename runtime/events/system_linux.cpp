// The idle loop's system calls on Linux.
#include "events/system.h"

#include <linux/futex.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lull::rt {

void sleep_on(Atomic<uint32_t> &word, uint32_t expected, int64_t timeout) {
  KeptErrno kept;
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, Timeout(timeout).get());
}

void rouse(Atomic<uint32_t> &word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

size_t count_threads() {
  if (__libc_single_threaded)
    return 1;
  // The folder has a link for each thread, besides the two that every folder has.
  KeptErrno kept;
  struct stat folder;
  return stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2
                                                                      : SIZE_MAX;
}

} // namespace lull::rt
