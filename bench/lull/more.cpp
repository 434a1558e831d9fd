// The rows beyond the table, on Lull's C++ API.
#include "tasks.hpp"

#include "../shapes.h"
#include <thread>

using namespace std::chrono_literals;

#define MIXER(kind)                                                                                \
  static u64 mixer##kind(u64 sum) {                                                                \
    u64 rounds = rounds_each;                                                                      \
    MIX_LOOP(kind, sum, rounds)                                                                    \
    return sum;                                                                                    \
  }
#define MIXER_NAME(kind) start<mixer##kind>,
SIXTY_FOUR(MIXER)

template <u64 mixer(u64)> static lull::Task<u64> start(u64 id) {
  return lull::spawn([id] { return mixer(id); });
}

static u64 run_mix(u64 n) {
  static constexpr lull::Task<u64> (*starters[])(u64) = {SIXTY_FOUR(MIXER_NAME)};
  Tasks tasks(workload_size);
  rounds_each = n / workload_size;
  for (u64 id = 0; id < workload_size; ++id)
    tasks[id] = starters[scramble(id) % 64](id);
  return join_all(tasks);
}

static u64 run_fresh(u64 n) { return fresh_chains(workload_size, n); }

static u64 large(u64 carry) {
  u64 rounds = rounds_each;
  LARGE_BODY(rounds)
  return carry;
}
static u64 run_large(u64 n) { return run_crowd<large>(workload_size, n); }

static u64 run_any(u64 n) {
  std::vector<lull::Future<>> events(workload_size);
  std::vector<lull::Wait> waits(events.begin(), events.end());
  lull::Task<> firer = lull::spawn([&] {
    for (u64 i = 0, next = 0; i < n; ++i) {
      events[next].complete();
      next = next + 1 == workload_size ? 0 : next + 1;
      lull::yield();
    }
  });
  u64 sum = 0;
  for (u64 i = 0; i < n; ++i) {
    size_t index = lull::await_any(waits);
    events[index].reset();
    sum += index;
  }
  firer.join();
  return sum;
}

static u64 wait_with_timeout(u64 /*id*/) {
  lull::Future<> event;
  lull::Task<> firer = lull::spawn([&event] {
    for (u64 i = 0; i < rounds_each; ++i) {
      event.complete();
      lull::yield();
    }
  });
  u64 in_time = 0;
  for (u64 i = 0; i < rounds_each; ++i) {
    in_time += lull::await_any(event, 10s) == 0;
    event.reset();
  }
  firer.join();
  return in_time;
}
static u64 run_timeout(u64 n) { return run_crowd<wait_with_timeout>(workload_size, n); }

static u64 wait_until_cancelled() {
  static lull::Future<> never;
  try {
    never.wait();
    return 0;
  } catch (const lull::Cancelled &) {
    return 1;
  }
}
static u64 run_cancel(u64 n) {
  Tasks tasks(workload_size);
  u64 cancelled = 0;
  for (u64 batch = 0; batch < n / workload_size; ++batch) {
    for (lull::Task<u64> &task : tasks)
      task = lull::spawn(wait_until_cancelled);
    lull::yield();
    for (lull::Task<u64> &task : tasks)
      task.cancel();
    cancelled += join_all(tasks);
  }
  return cancelled;
}

static u64 call_pool(u64 /*id*/) {
  u64 sum = 0;
  for (u64 i = 0; i < rounds_each; ++i)
    sum += lull::spawn_blocking([i] { return small(i); });
  return sum;
}
static u64 run_blocking(u64 n) { return run_crowd<call_pool>(workload_size, n); }

static u64 run_thread_channel(u64 n) {
  lull::SharedChannel<u64> channel(workload_size);
  std::jthread producer([&] {
    lull::run([&] {
      for (u64 i = 0; i < n; ++i)
        channel.send(i);
      channel.close();
    });
  });
  u64 sum = 0;
  for (u64 item : channel)
    sum += item;
  return sum;
}

/// The clock starts once every task has had its first turn.
static u64 run_steady_crowd(u64 n) {
  Tasks tasks = start_crowd<yielder>(workload_size, n);
  lull::yield();
  restart_clock();
  return join_all(tasks);
}

static u64 run_burst(u64 n) { return run_bursts(workload_size, n); }

const workload workloads[] = {{"mix", run_mix},
                              {"fresh", run_fresh},
                              {"large", run_large},
                              {"any", run_any},
                              {"timeout", run_timeout},
                              {"cancel", run_cancel},
                              {"blocking", run_blocking},
                              {"thread-channel", run_thread_channel},
                              {"crowd", run_steady_crowd},
                              {"burst", run_burst},
                              {}};
