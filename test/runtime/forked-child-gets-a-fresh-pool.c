// A forked child has none of its parent's pool threads, and must not count on them.
// RUN: %cc -O2 -pthread %s -o %t && %t
#include "Inputs/support.h"

#include <sys/wait.h>

int main(void) {
  static bool in_parent, in_child;
  REQUIRE(lull_spawn_blocking(set_flag, &in_parent, NULL) == 0 && in_parent);
  if (fork() == 0) {
    alarm(20);
    _exit(lull_spawn_blocking(set_flag, &in_child, NULL) != 0 || !in_child);
  }
  int status;
  return wait(&status) < 0 || status != 0;
}
