// RUN: %cxx -O2 %s -o %t
// RUN: not --crash %t sort 2>&1 | FileCheck %s --check-prefix=UNLOWERED
// RUN: not --crash %t throw 2>&1 | FileCheck %s --check-prefix=UNCAUGHT
// RUN: %cxx-stacks -O2 %s -o %t
// RUN: ulimit -v 1000000 && not --crash %t sort 2>&1 | FileCheck %s --check-prefix=EXHAUSTED
// UNLOWERED: lull: a task must suspend in 'compare'
// UNLOWERED: link liblull_stacks
// UNCAUGHT: lull: an exception left
// UNCAUGHT: no handler here
// EXHAUSTED: lull: out of native stacks with {{[0-9]+}} kept
#include <lull/lull.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

static int compare(const void *, const void *) { return lull_yield(); }

static void *sort(void *unused) {
  int cells[2] = {};
  std::qsort(cells, 2, sizeof *cells, compare);
  return unused;
}

static void *sort_many(void *unused) {
  for (int i = 0; i < 100000; i++)
    lull_task_drop(lull_spawn(sort, nullptr));
  return unused;
}

static void *fail(void *) {
  lull_yield();
  throw std::runtime_error("no handler here");
}

int main(int, char **argv) {
  lull_run(std::strcmp(argv[1], "sort") == 0 ? sort_many : fail, nullptr);
}
