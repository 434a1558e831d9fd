// A running program can list its tasks, and a task can print its own whole backtrace without letting
// another run.
// RUN: %cxx-stacks -O0 -g %s -o %t && %t | FileCheck %s
// RUN: %cxx-stacks -O2 -g %s -o %t && %t | FileCheck %s
#include <lull/lull.h>

#include <cstdlib>
#include <unistd.h>

static lull_future go;
static volatile int count;

// CHECK:      task {{.*}} "main":
// CHECK-NEXT:   in app::inner at {{.*}}demand.cpp:[[#@LINE+5]]
// CHECK-NEXT:   in app::outer at {{.*}}demand.cpp:[[#@LINE+9]]
// CHECK-NEXT:   in main at
namespace app {
[[gnu::noinline]] void inner() {
  lull_dump_backtrace(stdout);
  count = count + 1;
}

void outer() {
  inner();
  count = count + 1;
}
} // namespace app

// CHECK:      nobody else has run
// CHECK:      lull: 6 tasks
// CHECK:      1 running:
// CHECK-NEXT:   task {{.*}} "main"{{$}}
// CHECK-NEXT:     ... calls on the native stack
// CHECK-NEXT:     in main{{$}}

// CHECK:      1 sleeping:
// CHECK-NEXT:   task {{.*}}: deadline {{[0-9]+}}
// CHECK-NEXT:     in sleep_in_handler at {{.*}}:[[#@LINE+6]]
static void *sleep_in_handler(void *) {
  puts("another task ran");
  try {
    throw 1;
  } catch (int) {
    lull_sleep(INT64_MAX / 2);
  }
  return nullptr;
}

// CHECK:      1 waiting for one of several:
// CHECK-NEXT:   task {{.*}}: descriptor {{[0-9]+}}, to read; or future
static void *read_pipe(void *) {
  int ends[2];
  count = pipe(ends);
  lull_wait waits[] = {lull_wait_read(ends[0]), lull_wait_future(&go)};
  count = lull_await_any(waits, 2);
  return nullptr;
}

// CHECK:      1 waiting for a future:
// CHECK-NEXT:   task {{.*}} "sorter": future
// CHECK-NEXT:     in compare at {{.*}}:[[#COMPARE:@LINE+4]]
// CHECK-NEXT:     ... calls on the native stack
// CHECK-NEXT:     in sort{{$}}
static int compare(const void *, const void *) {
  count = lull_await(&go);
  count = lull_dump_backtrace(stdout);
  return 0;
}

static void *sort(void *) {
  lull_task_set_name(nullptr, "sorter");
  lull_yield();
  int items[] = {2, 1};
  qsort(items, 2, sizeof(int), compare);
  count = count + 1;
  return nullptr;
}

// CHECK:      1 ready:
// CHECK-NEXT:   task
// CHECK-NEXT:     in spin at {{.*}}:[[#@LINE+3]]
static void *spin(void *) {
  while (!lull_future_done(&go))
    lull_yield();
  return nullptr;
}

// CHECK:      1 not started:
// CHECK-NEXT:   task
// CHECK-NEXT: task {{.*}} "sorter":
// CHECK-NEXT:     in compare at {{.*}}:[[#COMPARE+1]]
// CHECK-NEXT:     ... calls on the native stack
// CHECK-NEXT:     in sort{{$}}
int main() {
  lull_task_set_name(nullptr, "main");
  lull_task *sleeper = lull_spawn(sleep_in_handler, nullptr);
  for (lull_fn fn : (lull_fn[]){read_pipe, sort, spin})
    lull_task_drop(lull_spawn(fn, nullptr));
  app::outer();
  puts("nobody else has run");
  lull_yield();
  lull_yield();
  lull_task_drop(lull_spawn(spin, nullptr));
  lull_dump_tasks(stdout);
  lull_cancel(sleeper);
  lull_task_drop(sleeper);
  lull_future_complete(&go);
}
