// A constructor and a plain thread wait with no task of their own, and need no second stack. With
// liblull_stacks, such a wait ends while another task still keeps a stack.
// RUN: %cc -O0 -pthread %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 -pthread -DKEEPS %s -o %t && %t | %check-output
// OUT: constructor joined 7
// OUT: thread joined 7
// OUT: main: 7, kept as expected
#include <lull/lull.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local lull_future release;

static int compare(const void *left, const void *right) { return lull_await(&release); }

static void *straggler(void *unused) {
  int cells[2] = {0};
#ifdef KEEPS
  qsort(cells, 2, sizeof *cells, compare);
#else
  compare(cells, cells);
#endif
  return unused;
}

static void *seven(void *unused) { return (void *)(intptr_t)(lull_yield() + 7); }

static void *join_outside(void *who) {
  lull_task *late = lull_spawn(straggler, NULL);
  lull_task *task = lull_spawn(seven, NULL);
  void *value = NULL;
  lull_join(task, &value);
  printf("%s joined %d\n", (const char *)who, (int)(intptr_t)value);
  lull_future_complete(&release);
  lull_join(late, NULL);
  lull_task_drop(late);
  lull_task_drop(task);
  return NULL;
}

__attribute__((constructor)) static void before_main(void) { join_outside("constructor"); }

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, join_outside, "thread");
  pthread_join(thread, NULL);
  int value = (int)(intptr_t)lull_run(seven, NULL);
#ifdef KEEPS
  bool expected = lull_read_counters().stacks_kept == 1;
#else
  bool expected = lull_read_counters().stacks_kept == 0;
#endif
  printf("main: %d, kept %s\n", value, expected ? "as expected" : "wrongly");
}
