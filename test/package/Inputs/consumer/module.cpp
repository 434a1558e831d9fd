// What host.c opens: a function that waits, and catches an exception afterwards.
#include <lull/lull.h>

#include <cstdio>
#include <stdexcept>

static void fail_later() {
  lull_yield();
  throw std::runtime_error("caught");
}

extern "C" void report(const char *name) {
  std::printf("%s waits, ", name);
  try {
    fail_later();
  } catch (const std::runtime_error &error) {
    std::printf("%s %s, ", name, error.what());
  }
}
