// Each task hides objects in one kind of place and waits while Boehm's collector runs. A scan is
// conservative, so a place counts as lost when most of its objects are.
// RUN: %cc-stacks -O0 %s -lgc -o %t.O0
// RUN: %cc-stacks -O2 %s -lgc -o %t.O2
// RUN: %cc-stacks -O2 %general %s -lgc -o %t.general
// RUN: for program in %t.O0 %t.O2 %t.general; do \
// RUN:   "$program" roots | FileCheck %s -DPOOLED=kept -DSTACK=kept --check-prefixes=CHECK,FREED && \
// RUN:   "$program" stress | FileCheck %s -DPOOLED=kept -DSTACK=kept --check-prefixes=CHECK,FREED && \
// RUN:   "$program" allocator | FileCheck %s -DPOOLED=kept -DSTACK=lost && \
// RUN:   "$program" neither | FileCheck %s -DPOOLED=lost -DSTACK=lost || exit 1; \
// RUN: done
// CHECK:      frame: [[POOLED]]
// CHECK-NEXT: pinned local: [[POOLED]]
// CHECK-NEXT: large local: [[POOLED]]
// CHECK-NEXT: argument: [[POOLED]]
// CHECK-NEXT: result: [[POOLED]]
// CHECK-NEXT: channel: [[POOLED]]
// CHECK-NEXT: frame beneath a kept stack: [[POOLED]]
// CHECK-NEXT: kept stack: [[STACK]]
// FREED-NEXT: finished task: lost
#include "Inputs/boehm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { frame, pinned, large, argument, result, channel, beneath, stack, finished, places };
static const char *const names[places] = {"frame",
                                          "pinned local",
                                          "large local",
                                          "argument",
                                          "result",
                                          "channel",
                                          "frame beneath a kept stack",
                                          "kept stack",
                                          "finished task"};

enum { each = 16 };
// The collector clears these when it frees their objects, and does not follow them.
static GC_hidden_pointer watched[places][each];
static int made[places];
static lull_future collected;

__attribute__((noinline)) static void *make(int place) {
  void *object = GC_MALLOC(64);
  GC_hidden_pointer *link = &watched[place][made[place]++];
  *link = GC_HIDE_POINTER(object);
  GC_general_register_disappearing_link((void **)link, object);
  return object;
}

static void use(void *pointer) { __asm__ volatile("" : : "r"(pointer) : "memory"); }

__attribute__((noinline)) static void wipe_dead_stack(void) {
  char junk[16384] = {0};
  use(junk);
}

static void *hold_in_frame(void *place) {
  void *object = make((int)(intptr_t)place);
  lull_await(&collected);
  use(object);
  return NULL;
}

static void *hold_pinned(void *unused) {
  void *object = make(pinned);
  use(&object);
  lull_await(&collected);
  use(&object);
  return unused;
}

static void *hold_in_large_local(void *unused) {
  void *objects[5000];
  objects[4999] = make(large);
  use(objects);
  lull_await(&collected);
  use(objects);
  return unused;
}

static void *give_result(void *unused) { return make(result); }

static void *hold_briefly(void *unused) {
  void *objects[40] = {[20] = make(finished)};
  use(objects);
  lull_yield();
  use(objects);
  return unused;
}

static int compare(const void *left, const void *right) {
  hold_in_frame((void *)beneath);
  return 0;
}

// Returning twice keeps it from being lowered, so its locals stay on the native stack.
__attribute__((returns_twice, noinline)) static void prevent_lowering(void) { use(NULL); }

static void *hold_on_stack(void *unused) {
  prevent_lowering();
  void *object = make(stack);
  int pair[2] = {0};
  qsort(pair, 2, sizeof pair[0], compare);
  use(object);
  return unused;
}

static void *ignore(void *object) { return NULL; }

static void start(lull_fn fn, void *arg) { lull_task_drop(lull_spawn(fn, arg)); }

static void *root(void *unused) {
  lull_task *results[each];
  lull_channel *items = lull_channel_new(sizeof(void *), each);
  for (int i = 0; i < each; i++) {
    start(hold_in_frame, (void *)frame);
    start(hold_pinned, NULL);
    start(hold_in_large_local, NULL);
    start(hold_on_stack, NULL);
    start(hold_briefly, NULL);
    results[i] = lull_spawn(give_result, NULL);
    void *item = make(channel);
    lull_channel_send(items, &item);
  }
  lull_yield();
  lull_yield();
  for (int i = 0; i < each; i++)
    start(ignore, make(argument));

  wipe_dead_stack();
  GC_gcollect();
  for (int place = 0; place < places; place++) {
    int alive = 0;
    for (int i = 0; i < each; i++)
      alive += watched[place][i] != 0;
    printf("%s: %s\n", names[place], alive == each ? "kept" : alive < each / 2 ? "lost" : "some");
  }

  lull_future_complete(&collected);
  for (int i = 0; i < each; i++)
    lull_task_drop(results[i]);
  lull_channel_free(items);
  return unused;
}

// Collects in the middle of a suspension or a spawn, whenever one needs memory.
static void *collect_and_allocate(size_t size, void *unused) {
  GC_gcollect();
  return malloc(size);
}

static void release(void *block, size_t size, void *unused) { free(block); }

int main(int count, char **words) {
  GC_INIT();
  follow_stacks();
  bool stress = strcmp(words[1], "stress") == 0;
  if (stress)
    lull_set_allocator((lull_allocator){collect_and_allocate, release, NULL});
  if (stress || strcmp(words[1], "roots") == 0)
    report_roots();
  if (strcmp(words[1], "allocator") == 0)
    use_collector_as_allocator();
  lull_run(root, NULL);
}
