// What the C++ API's workloads share.
#pragma once

#include "../harness.h"
#include <lull/lull.hpp>
#include <vector>

#define YIELD() lull::yield()
#include "yielding.h"

using Tasks = std::vector<lull::Task<u64>>;

inline u64 join_all(Tasks &tasks) {
  u64 sum = 0;
  for (lull::Task<u64> &task : tasks)
    sum += task.join();
  return sum;
}

/// How many operations each task of a crowd does.
inline u64 rounds_each;

/// Shares `n` operations among `count` tasks, each of which is given its index.
template <u64 member(u64)> Tasks start_crowd(u64 count, u64 n) {
  Tasks tasks(count);
  rounds_each = n / count;
  for (u64 id = 0; id < count; ++id)
    tasks[id] = lull::spawn([id] { return member(id); });
  return tasks;
}

template <u64 member(u64)> u64 run_crowd(u64 count, u64 n) {
  Tasks tasks = start_crowd<member>(count, n);
  return join_all(tasks);
}

static inline u64 yielder(u64 id) { return yield_times(id, rounds_each); }

inline u64 small(u64 i) { return i * 31 + 7; }

/// Spawns and joins `n` tasks, `count` at a time.
inline u64 run_bursts(u64 count, u64 n) {
  Tasks tasks(count);
  u64 sum = 0;
  for (u64 base = 0; base + count <= n; base += count) {
    for (u64 i = base; lull::Task<u64> &task : tasks)
      task = lull::spawn([id = i++] { return small(id); });
    sum += join_all(tasks);
  }
  return sum;
}
