// An exception that leaves the callback of lull_park_with drops the park.
// RUN: %cxx -O0 %s -o %t && %t
// RUN: %cxx -O2 -fsanitize=address %s -o %t && %t
#include "Inputs/support.h"

static void keep_and_throw(lull_waker *waker, void *slot) {
  keep(waker, slot);
  throw 7;
}

LULL_ASYNC static void wait_and_throw(lull_waker *waker, void *slot) {
  lull_yield();
  keep_and_throw(waker, slot);
}

static void *root(void * /*unused*/) {
  for (auto *reg : (decltype (&keep)[]){keep_and_throw, wait_and_throw}) {
    lull_waker *waker = nullptr;
    int caught = 0;
    try {
      lull_park_with(reg, static_cast<void *>(&waker));
    } catch (int thrown) {
      caught = thrown;
    }
    REQUIRE(caught == 7 && !lull_waker_wake(waker));
    lull_waker_drop(waker);
  }
  return nullptr;
}

int main() { lull_run(root, nullptr); }
