#pragma once

#include <lull/lull.h>

struct Counter {
  LULL_ASYNC virtual int next();
  int count = 0;
};

extern "C" {
LULL_ASYNC int slow_double(int value);
LULL_ASYNC int call_back(int (*callback)(int), int value);
LULL_ASYNC int fail_later(int code);
void *address_in_library();
}

// Every file that uses it has a copy, of which the linker keeps one.
[[gnu::noinline]] inline int slow_triple(int value) { return lull_yield() + 3 * value; }
