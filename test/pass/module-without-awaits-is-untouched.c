// RUN: clang -O2 -S -emit-llvm -I%root/include %s -o %t.plain
// RUN: clang -O2 -S -emit-llvm -I%root/include -fpass-plugin=%plugin %s -o - | diff %t.plain -
#include <lull/lull.h>

static void *task(void *argument) { return argument; }

int apply(int (*function)(int *), int count) {
  int cells[count];
  return function(cells) + (lull_run(task, cells) != NULL);
}
