/* What the C API's workloads share. */
#pragma once

#include "../harness.h"
#include <lull/lull.h>

#define MUST(call) ((call) ? abort() : (void)0)
#define YIELD() MUST(lull_yield())
#include "yielding.h"

static inline void *zeroed(u64 count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory)
    die("calloc");
  return memory;
}

static inline u64 join(lull_task *task) {
  void *value;
  MUST(lull_join(task, &value));
  lull_task_drop(task);
  return (u64)value;
}

static inline u64 join_all(lull_task **tasks, u64 count) {
  u64 sum = 0;
  for (u64 i = 0; i < count; ++i)
    sum += join(tasks[i]);
  return sum;
}

static inline lull_task **new_handles(u64 count) {
  return (lull_task **)zeroed(count, sizeof(lull_task *));
}

/* How many operations each task of a crowd does. */
static u64 rounds_each;

/* Shares `n` operations among `count` tasks, each of which is given its index. */
static inline lull_task **start_crowd(lull_fn member, u64 count, u64 n) {
  lull_task **tasks = new_handles(count);
  rounds_each = n / count;
  for (u64 id = 0; id < count; ++id)
    tasks[id] = lull_spawn(member, (void *)id);
  return tasks;
}

static inline u64 finish_crowd(lull_task **tasks, u64 count) {
  u64 sum = join_all(tasks, count);
  free(tasks);
  return sum;
}

static inline u64 run_crowd(lull_fn member, u64 count, u64 n) {
  return finish_crowd(start_crowd(member, count, n), count);
}

static inline void *yielder(void *id) { return (void *)yield_times((u64)id, rounds_each); }

static inline void *small(void *i) { return (void *)((u64)i * 31 + 7); }

/* Spawns and joins `n` tasks, `count` at a time. */
static inline u64 run_bursts(u64 count, u64 n) {
  lull_task **tasks = new_handles(count);
  u64 sum = 0;
  for (u64 base = 0; base + count <= n; base += count) {
    for (u64 i = 0; i < count; ++i)
      tasks[i] = lull_spawn(small, (void *)(base + i));
    sum += join_all(tasks, count);
  }
  free(tasks);
  return sum;
}
