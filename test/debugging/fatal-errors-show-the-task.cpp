// The messages for a missing liblull_stacks and an uncaught exception name the task and its calls.
// RUN: %cxx -O1 -g %s -o %t
// RUN: not --crash %t sort 2>&1 | FileCheck %s --check-prefix=STACKS
// RUN: not --crash %t throw 2>&1 | FileCheck %s --check-prefix=THROW
// RUN: %t print | FileCheck %s --check-prefix=PRINT
#include <lull/lull.h>

#include <cstdlib>
#include <stdexcept>

static volatile int count;

// STACKS:      lull: a task must suspend in 'compare', but it was called from code that was not lowered
// STACKS-NEXT: declare 'compare' LULL_ASYNC {{.*}} link liblull_stacks
// STACKS-NEXT:   task {{.*}} "worker"
// STACKS-NEXT:     in compare at {{.*}}task.cpp:[[#@LINE+4]]
// STACKS-NEXT:     ... calls on the native stack
// STACKS-NEXT:     in work
static int compare(const void *, const void *) {
  count = lull_yield();
  return 0;
}

// Where it cannot suspend, the backtrace makes do with the frames that exist.
// PRINT:      task {{.*}} "worker":
// PRINT-NEXT:   ... calls on the native stack
// PRINT-NEXT:   in work
static int print(const void *, const void *) { return lull_dump_backtrace(stdout); }

[[gnu::noinline]] static void throw_error() { throw std::runtime_error("out of luck"); }

// THROW:      lull: an exception left a task's entry function
// THROW-NEXT:   task {{.*}} "worker"
// THROW:          in fail{{$}}
// THROW-NEXT:     in work at {{.*}}task.cpp:[[#@LINE+12]]
// THROW:      out of luck
[[gnu::noinline]] static void fail() {
  if (lull_yield() == 0)
    throw_error();
}

static void *work(void *argument) {
  char mode = *static_cast<char *>(argument);
  lull_task_set_name(nullptr, "worker");
  lull_yield();
  if (mode == 't')
    fail();
  int items[] = {2, 1};
  qsort(items, 2, sizeof(int), mode == 's' ? compare : print);
  return nullptr;
}

int main(int, char **argv) { lull_run(work, argv[1]); }
