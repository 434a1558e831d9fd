// A C++20 coroutine may wait: once clang has split it, its parts are ordinary functions.
// RUN: %cxx-stacks -O0 %s -o %t && %t | %check-output
// RUN: %cxx-stacks -O2 %s -o %t && %t | %check-output
// RUN: %cxx-stacks -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 1 2 3
// OUT: task 2: 2 4 6
#include "Inputs/interleave.h"

#include <coroutine>
#include <cstdio>
#include <cstdlib>

struct Generator {
  struct promise_type {
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always(); }
    static void unhandled_exception() { std::abort(); }
    int value;
  };
  int next() const { return handle.resume(), handle.promise().value; }
  std::coroutine_handle<promise_type> handle;
};

static Generator multiples(int of) {
  for (int value = of;; value += of) {
    lull_yield();
    co_yield value;
  }
}

static void work(int id) {
  Generator values = multiples(id);
  int a = values.next(), b = values.next(), c = values.next();
  values.handle.destroy();
  std::printf("task %d: %d %d %d\n", id, a, b, c);
}
