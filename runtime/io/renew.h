// Gives a forked child descriptors of its own, under the numbers of those that it inherited.
// These run in a fork handler, so they only make system calls.
#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace lull::rt {

/// `number` is closed, or is `fresh` already. If either is negative, it becomes -1.
inline void move_to_number(int fresh, int &number) {
  if (fresh == number)
    return;
  number = dup3(fresh, number, O_CLOEXEC);
  close(fresh);
}

/// For a non-blocking pipe.
inline void renew_pipe(int (&ends)[2]) {
  // Closing first leaves room in a process that is out of descriptors.
  close(ends[0]);
  close(ends[1]);
  int fresh[2] = {-1, -1};
  (void)pipe2(fresh, O_CLOEXEC | O_NONBLOCK);
  // Each fresh number is at most the old one, but the second may be the old first.
  move_to_number(fresh[1], ends[1]);
  move_to_number(fresh[0], ends[0]);
}

} // namespace lull::rt
