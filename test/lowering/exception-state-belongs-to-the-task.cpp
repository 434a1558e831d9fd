// An exception crosses suspended C frames, and the count of uncaught exceptions and the current one
// belong to the task, even when lull_run itself is called from a handler.
// RUN: %cc -O2 -c %S/Inputs/c_frame.c -o %t.o
// RUN: %cxx -O0 %s %t.o -o %t && %t | %check-output
// RUN: %cxx -O2 %s %t.o -o %t && %t | %check-output
// RUN: %cxx -O2 %general %s %t.o -o %t && %t | %check-output
// OUT: task 1 starts with 0 uncaught, none current
// OUT: task 2 starts with 0 uncaught, none current
// OUT: task 1 unwinds with 1 uncaught
// OUT: task 2 unwinds with 1 uncaught
// OUT: task 1 caught 10, inner 1.5, then 10 again
// OUT: task 2 caught 20, inner 2.5, then 20 again
// OUT: main still handles outer, 0 bytes left
#include <lull/lull.h>

#include <cstdio>
#include <exception>

extern "C" LULL_ASYNC int through_c(int (*callback)(int *), int value);

struct Guard {
  ~Guard() {
    lull_yield();
    lull_yield();
    std::printf("task %d unwinds with %d uncaught\n", id, std::uncaught_exceptions());
  }
  int id;
};

static int fail(int *value) {
  Guard guard{*value};
  lull_yield();
  throw *value * 10;
}

static void *work(void *argument) {
  int id = int(reinterpret_cast<intptr_t>(argument));
  std::printf("task %d starts with %d uncaught, %s current\n", id, std::uncaught_exceptions(),
              std::current_exception() ? "one" : "none");
  try {
    through_c(fail, id);
  } catch (int outer) {
    double inner = 0;
    try {
      lull_yield();
      throw id + 0.5;
    } catch (const double &thrown) {
      lull_yield();
      inner = thrown;
    }
    try {
      lull_yield();
      throw;
    } catch (int again) {
      std::printf("task %d caught %d, inner %g, then %d again\n", id, outer, inner, again);
    }
  }
  return nullptr;
}

static void *root(void *unused) {
  lull_task_drop(lull_spawn(work, reinterpret_cast<void *>(1)));
  lull_task_drop(lull_spawn(work, reinterpret_cast<void *>(2)));
  return unused;
}

int main() {
  try {
    throw "outer";
  } catch (...) {
    lull_run(root, nullptr);
    try {
      throw;
    } catch (const char *text) {
      std::printf("main still handles %s, %zu bytes left\n", text,
                  lull_read_counters().frame_bytes);
    }
  }
}
