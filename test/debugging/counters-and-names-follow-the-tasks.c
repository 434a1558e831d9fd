// The counters are exact, and a name is a copy that lasts until its task finishes.
// RUN: %cc-stacks -O0 %s -o %t && %t | %check-output
// RUN: %cc-stacks -O2 %s -o %t && %t | %check-output
#include <lull/lull.h>

#include <inttypes.h>
#include <stdlib.h>

static lull_future go;

static void show(const char *when) {
  lull_counters now = lull_read_counters();
  printf("%s: spawned %" PRIu64 ", live %zu, rounds %" PRIu64 ", turns %" PRIu64
         ", suspensions %" PRIu64 ", kept %" PRIu64 ", stacks %zu, %s\n",
         when, now.tasks_spawned, now.live_tasks, now.rounds, now.turns, now.suspensions,
         now.stacks_kept, now.live_stacks, now.frame_bytes ? "frames" : "no frames");
}

static int compare(const void *left, const void *right) { return lull_await(&go); }

static void *sort(void *arg) {
  qsort((int[]){2, 1}, 2, sizeof(int), compare);
  return NULL;
}

static void show_name(lull_task *task) {
  const char *name = lull_task_name(task);
  printf("name: %s\n", name ? name : "none");
}

static void *root(void *arg) {
  // OUT: first turn: spawned 1, live 1, rounds 1, turns 1, suspensions 0, kept 0, stacks 0, no frames
  show("first turn");
  lull_task *sorter = lull_spawn(sort, NULL);
  lull_yield();
  // OUT: waiting: spawned 2, live 2, rounds 2, turns 3, suspensions 2, kept 1, stacks 1, frames
  show("waiting");

  // OUT: name: none
  show_name(sorter);
  static char name[] = "first";
  lull_task_set_name(sorter, name);
  name[0] = 'w';
  lull_task_set_name(sorter, lull_task_name(sorter) + 1);
  // OUT: name: irst
  show_name(sorter);
  lull_task_set_name(NULL, "root");
  lull_task_set_name(NULL, NULL);
  // OUT: name: none
  show_name(NULL);

  lull_future_complete(&go);
  lull_join(sorter, NULL);
  lull_task_set_name(sorter, "too late");
  // OUT: name: none
  show_name(sorter);
  lull_task_drop(sorter);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  // OUT: end: spawned 2, live 0, rounds 4, turns 5, suspensions 3, kept 1, stacks 0, no frames
  show("end");
}
