#include "library.h"

int Counter::next() { return lull_yield() + ++count; }

int slow_double(int value) {
  lull_sleep(1);
  return slow_triple(value) - value;
}

int call_back(int (*callback)(int), int value) { return callback(value) + 1; }

int fail_later(int code) {
  lull_yield();
  throw code;
}

void *address_in_library() { return reinterpret_cast<void *>(slow_double); }
