// A C function, with a pinned local, for an exception to pass through.
#include <lull/lull.h>

LULL_ASYNC int through_c(int (*callback)(int *), int value);

int through_c(int (*callback)(int *), int value) {
  lull_yield();
  return callback(&value) + value;
}
