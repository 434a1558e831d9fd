// Tasks, pinned locals of every size and channels lie in the allocator's blocks, which all come
// back, with their sizes, when the thread ends. Under AddressSanitizer each local is apart, and is
// among the roots with or without an allocator.
// RUN: %cc -O2 -pthread %s -o %t && %t allocator | %check-output
// RUN: %cc -O1 -pthread -fsanitize=address %s -o %t.asan && %t.asan allocator | %check-output
// RUN: %t.asan none | FileCheck %s --check-prefix=NONE
// RUN: not --crash %t late 2>&1 | grep '^lull: lull_set_allocator must come before the first task'
// RUN: not --crash %t misaligned 2>&1 | grep '^lull: the allocator must return blocks that are aligned'
// OUT: small: supplied, root
// OUT: large: supplied, root
// OUT: dynamic: supplied, root
// OUT: task: supplied, root
// OUT: channel: supplied, root
// OUT: shared channel: supplied, no root
// OUT: blocks left: 0
// NONE-COUNT-5: not supplied, root
#include <lull/lull.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
  char *begin;
  size_t size;
} blocks[64];
static int made, left;
static size_t skew;

static void *allocate(size_t size, void *context) {
  ++*(int *)context;
  blocks[made].size = size;
  char *block = malloc(size + skew);
  return blocks[made++].begin = block + skew;
}

static void release(void *block, size_t size, void *context) {
  for (int i = 0; i < made; i++) {
    if (blocks[i].begin == block && blocks[i].size == size) {
      blocks[i].size = 0;
      --*(int *)context;
    }
  }
  free(block);
}

static bool is_root;

static void look_for(void *begin, void *end, void *address) {
  is_root |= (uintptr_t)address >= (uintptr_t)begin && (uintptr_t)address < (uintptr_t)end;
}

static void describe(const char *name, void *address) {
  bool supplied = false;
  for (int i = 0; i < made; i++)
    supplied |= (uintptr_t)address - (uintptr_t)blocks[i].begin < blocks[i].size;
  is_root = false;
  lull_visit_roots(look_for, address);
  printf("%s: %s, %s\n", name, supplied ? "supplied" : "not supplied",
         is_root ? "root" : "no root");
}

static void *nothing(void *unused) { return unused; }

static void *work(void *length) {
  char small[8], large[100000], dynamic[(size_t)length];
  char *volatile ends[] = {small + 7, large + 99999, dynamic + (size_t)length - 1};
  lull_task *task = lull_spawn(nothing, NULL);
  lull_channel *channel = lull_channel_new(8, 4);
  lull_shared_channel *shared = lull_shared_channel_new(8, 4);
  lull_yield();
  describe("small", ends[0]);
  describe("large", ends[1]);
  describe("dynamic", ends[2]);
  describe("task", task);
  describe("channel", channel);
  describe("shared channel", shared);
  lull_task_drop(task);
  lull_channel_free(channel);
  lull_shared_channel_free(shared);
  return NULL;
}

static void *run_loop(void *length) { return lull_run(work, length); }

int main(int count, char **words) {
  if (strcmp(words[1], "late") == 0)
    lull_run(nothing, NULL);
  skew = strcmp(words[1], "misaligned") == 0 ? 8 : 0;
  if (strcmp(words[1], "none") != 0)
    lull_set_allocator((lull_allocator){allocate, release, &left});
  pthread_t thread;
  pthread_create(&thread, NULL, run_loop, (void *)(intptr_t)(count * 300));
  pthread_join(thread, NULL);
  printf("blocks left: %d\n", left);
}
