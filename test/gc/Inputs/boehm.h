// The two ways to tell Boehm's collector about Lull's memory.
#pragma once

#define GC_THREADS
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <lull/lull.h>

static void *allocate_root(size_t size, void *unused) { return GC_MALLOC_UNCOLLECTABLE(size); }
static void release_root(void *block, size_t size, void *unused) { GC_FREE(block); }

static void use_collector_as_allocator(void) {
  lull_set_allocator((lull_allocator){allocate_root, release_root, NULL});
}

static GC_push_other_roots_proc push_threads;

static void push_range(void *begin, void *end, void *unused) { GC_push_all_eager(begin, end); }

static void push_roots(void) {
  lull_visit_roots(push_range, NULL);
  push_threads();
}

static void report_roots(void) {
  push_threads = GC_get_push_other_roots();
  GC_set_push_other_roots(push_roots);
}

static void *set_bottom(void *high) {
  GC_set_stackbottom(NULL, &(struct GC_stack_base){high});
  return NULL;
}

static void change_stack(void *low, void *high, void *unused) {
  GC_call_with_alloc_lock(set_bottom, high);
}

static void follow_stacks(void) { lull_set_stack_hook(change_stack, NULL); }
