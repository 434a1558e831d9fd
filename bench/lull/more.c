/* The rows beyond the table, on Lull's C API. */
#include "tasks.h"

#include "../shapes.h"
#include <errno.h>
#include <malloc.h>
#include <pthread.h>

#define MIXER(kind)                                                                                \
  static void *mixer##kind(void *id) {                                                             \
    u64 sum = (u64)id, rounds = rounds_each;                                                       \
    MIX_LOOP(kind, sum, rounds)                                                                    \
    return (void *)sum;                                                                            \
  }
#define MIXER_NAME(kind) mixer##kind,
SIXTY_FOUR(MIXER)

static u64 run_mix(u64 n) {
  static const lull_fn mixers[] = {SIXTY_FOUR(MIXER_NAME)};
  lull_task **tasks = new_handles(workload_size);
  rounds_each = n / workload_size;
  for (u64 id = 0; id < workload_size; ++id)
    tasks[id] = lull_spawn(mixers[scramble(id) % 64], (void *)id);
  return finish_crowd(tasks, workload_size);
}

static u64 run_fresh(u64 n) { return fresh_chains(workload_size, n); }

static void *large(void *id) {
  u64 carry = (u64)id, rounds = rounds_each;
  LARGE_BODY(rounds)
  return (void *)carry;
}
static u64 run_large(u64 n) { return run_crowd(large, workload_size, n); }

enum { MOST_EVENTS = 16 };
static lull_future events[MOST_EVENTS];

static void *fire_in_turn(void *rounds) {
  for (u64 i = 0, next = 0; i < (u64)rounds; ++i) {
    lull_future_complete(&events[next]);
    next = next + 1 == workload_size ? 0 : next + 1;
    YIELD();
  }
  return NULL;
}
static u64 run_any(u64 n) {
  lull_wait waits[MOST_EVENTS];
  MUST(workload_size > MOST_EVENTS);
  for (u64 i = 0; i < workload_size; ++i)
    waits[i] = lull_wait_future(&events[i]);
  lull_task *firer = lull_spawn(fire_in_turn, (void *)n);
  u64 sum = 0;
  for (u64 i = 0; i < n; ++i) {
    int index = lull_await_any(waits, workload_size);
    MUST(index < 0);
    lull_future_reset(&events[index]);
    sum += index;
  }
  return sum + join(firer);
}

static void *fire_each_round(void *event) {
  for (u64 i = 0; i < rounds_each; ++i) {
    lull_future_complete(event);
    YIELD();
  }
  return NULL;
}
static void *wait_with_timeout(void *id) {
  lull_future event = {0};
  lull_task *firer = lull_spawn(fire_each_round, &event);
  u64 in_time = 0;
  for (u64 i = 0; i < rounds_each; ++i) {
    lull_wait waits[] = {lull_wait_future(&event), lull_deadline_after(10000000000)};
    in_time += lull_await_any(waits, 2) == 0;
    lull_future_reset(&event);
  }
  return (void *)(in_time + join(firer));
}
static u64 run_timeout(u64 n) { return run_crowd(wait_with_timeout, workload_size, n); }

static void *wait_until_cancelled(void *unused) {
  static lull_future never;
  return (void *)(u64)(lull_await(&never) == -ECANCELED);
}
static u64 run_cancel(u64 n) {
  lull_task **tasks = new_handles(workload_size);
  u64 cancelled = 0;
  for (u64 batch = 0; batch < n / workload_size; ++batch) {
    for (u64 i = 0; i < workload_size; ++i)
      tasks[i] = lull_spawn(wait_until_cancelled, NULL);
    YIELD();
    for (u64 i = 0; i < workload_size; ++i)
      lull_cancel(tasks[i]);
    cancelled += join_all(tasks, workload_size);
  }
  free(tasks);
  return cancelled;
}

static void *call_pool(void *id) {
  u64 sum = 0;
  for (u64 i = 0; i < rounds_each; ++i) {
    void *result;
    MUST(lull_spawn_blocking(small, (void *)i, &result));
    sum += (u64)result;
  }
  return (void *)sum;
}
static u64 run_blocking(u64 n) { return run_crowd(call_pool, workload_size, n); }

static void *produce(void *channel) {
  for (u64 i = 0; i < rounds_each; ++i)
    MUST(lull_shared_channel_send(channel, &i));
  lull_shared_channel_close(channel);
  return NULL;
}
static void *producer_thread(void *channel) { return lull_run(produce, channel); }
static u64 run_thread_channel(u64 n) {
  lull_shared_channel *channel = lull_shared_channel_new(sizeof(u64), workload_size);
  pthread_t thread;
  u64 sum = 0;
  rounds_each = n;
  MUST(pthread_create(&thread, NULL, producer_thread, channel));
  for (u64 item; lull_shared_channel_recv(channel, &item) == 0;)
    sum += item;
  pthread_join(thread, NULL);
  lull_shared_channel_free(channel);
  return sum;
}

/* The clock starts once every task has had its first turn. */
static u64 run_steady_crowd(u64 n) {
  lull_task **tasks = start_crowd(yielder, workload_size, n);
  YIELD();
  restart_clock();
  return finish_crowd(tasks, workload_size);
}

static u64 run_burst(u64 n) { return run_bursts(workload_size, n); }

static u64 heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/* Whatever each level held would be held all at once at the bottom, and outgrow the pools. */
NOINLINE static u64 await_at_each_level(lull_future *ready, u64 depth, u64 heap_before) {
  MUST(lull_await(ready));
  if (depth == 0) {
    report_bytes(heap_bytes() - heap_before);
    return 0;
  }
  return await_at_each_level(ready, depth - 1, heap_before) * 31 + depth;
}
static u64 run_no_allocation(u64 n) {
  lull_future_complete(&events[0]);
  return await_at_each_level(&events[0], n, heap_bytes());
}

const struct workload workloads[] = {{"mix", run_mix},
                                     {"fresh", run_fresh},
                                     {"large", run_large},
                                     {"any", run_any},
                                     {"timeout", run_timeout},
                                     {"cancel", run_cancel},
                                     {"blocking", run_blocking},
                                     {"thread-channel", run_thread_channel},
                                     {"crowd", run_steady_crowd},
                                     {"burst", run_burst},
                                     {"no-allocation", run_no_allocation},
                                     {NULL, NULL}};
