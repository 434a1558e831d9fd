// Tasks that wait inside a handler, or in a destructor during unwinding, each go on with their own
// exception (ClickHouse/silk#98, rust-lang/rust#126482).
// RUN: %cxx -O0 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %general %s -o %t && %t | %check-output
// OUT: task 1 flushed
// OUT: task 2 flushed
// OUT: task 1 handles 11
// OUT: task 2 handles 22
// OUT: task 1 caught 11 again
// OUT: failure 11 destroyed
// OUT: task 2 caught 22 again
// OUT: failure 22 destroyed
#include "Inputs/interleave.h"

#include <cstdint>
#include <cstdio>

struct Failure {
  explicit Failure(int code) : code(code) {}
  ~Failure() { printf("failure %d destroyed\n", code); }
  int code;
};

struct Flush {
  ~Flush() {
    lull_yield();
    printf("task %d flushed\n", id);
  }
  int id;
};

__attribute__((noinline)) static void fail_and_flush(int id) {
  Flush flush{id};
  throw Failure(id * 11);
}

__attribute__((noinline)) static void wait_and_rethrow(int id) {
  try {
    fail_and_flush(id);
  } catch (const Failure &failure) {
    lull_yield();
    printf("task %d handles %d\n", id, failure.code);
    throw;
  }
}

static void work(int id) {
  try {
    wait_and_rethrow(id);
  } catch (const Failure &failure) {
    lull_yield();
    printf("task %d caught %d again\n", id, failure.code);
  }
}
