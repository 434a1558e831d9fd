// Identical stacks are grouped, with named tasks shown first, and long backtraces are shortened.
// RUN: %cc -O1 -g %s -o %t && not --crash %t 2>%t.err
// RUN: FileCheck %s <%t.err
// RUN: test "$(wc -l <%t.err)" -lt 100
#include <lull/lull.h>

static lull_future never;
static volatile int ended;

// CHECK:      100000 waiting for a future:
// CHECK-NEXT:   task {{.*}} "the one with a name": future [[NEVER:0x[0-9a-f]+]]
// CHECK-COUNT-7: task 0x{{[0-9a-f]+}}: future [[NEVER]]
// CHECK-NEXT:   and 99992 more
// CHECK-NEXT:     in idle at
static void *idle(void *arg) {
  ended = lull_await(&never);
  return NULL;
}

// CHECK:      in descend at {{.*}}:[[#@LINE+5]]
// CHECK-NEXT: in descend at {{.*}}:[[#@LINE+6]]
// CHECK-NEXT: ... the same, 4999 more
__attribute__((noinline)) static void *descend(void *depth) {
  if (!depth)
    lull_await(&never);
  else
    descend((char *)depth - 1);
  ended++;
  return NULL;
}

// CHECK:      in zigzag
// CHECK:      ... 4953 more
// CHECK-NEXT: in zigzag
__attribute__((noinline)) static void *zigzag(void *depth) {
  if (!depth)
    lull_await(&never);
  else if ((intptr_t)depth % 2)
    ended += zigzag((char *)depth - 1) != NULL;
  else
    ended -= zigzag((void *)((intptr_t)depth - 1 + ended)) != NULL;
  ended++;
  return NULL;
}

static void *root(void *arg) {
  for (int i = 0; i < 100000; i++) {
    lull_task *task = lull_spawn(idle, NULL);
    if (i == 50000)
      lull_task_set_name(task, "the one with a name");
    lull_task_drop(task);
  }
  lull_task_drop(lull_spawn(descend, (void *)5000));
  lull_task_drop(lull_spawn(zigzag, (void *)5000));
  return NULL;
}

int main(void) { lull_run(root, NULL); }
