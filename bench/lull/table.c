/* The peers' workloads on Lull's C API. */
#include "tasks.h"

#include "calls.h"
#include <pthread.h>
#include <semaphore.h>
#include <sys/socket.h>

static u64 run_yield(u64 n) { return run_crowd(yielder, 1000, n); }

static lull_channel *ping, *pong;
static void *ponger(void *rounds) {
  for (u64 i = 0, v; i < (u64)rounds; ++i) {
    MUST(lull_channel_recv(ping, &v));
    ++v;
    MUST(lull_channel_send(pong, &v));
  }
  return 0;
}
static u64 run_pingpong(u64 n) {
  ping = lull_channel_new(sizeof(u64), 1);
  pong = lull_channel_new(sizeof(u64), 1);
  lull_task *other = lull_spawn(ponger, (void *)(n / 2));
  u64 v = 0;
  for (u64 i = 0; i < n / 2; ++i) {
    ++v;
    MUST(lull_channel_send(ping, &v));
    MUST(lull_channel_recv(pong, &v));
  }
  v += join(other);
  lull_channel_free(ping);
  lull_channel_free(pong);
  return v;
}

static u64 run_spawn(u64 n) { return run_bursts(1000, n); }

static lull_mutex mutex;
static u64 counter;
static void *locker(void *rounds) {
  for (u64 i = 0; i < (u64)rounds; ++i) {
    MUST(lull_mutex_lock(&mutex));
    u64 seen = counter;
    MUST(lull_yield());
    counter = seen + 1;
    lull_mutex_unlock(&mutex);
  }
  return 0;
}
static u64 run_mutex(u64 n) {
  lull_task *tasks[100];
  for (int i = 0; i < 100; ++i)
    tasks[i] = lull_spawn(locker, (void *)(n / 100));
  join_all(tasks, 100);
  return counter;
}

/* Collects one value from each of `left` detached tasks. */
static struct {
  u64 left, sum;
  lull_future done;
} tally;
static void *report(u64 value) {
  tally.sum += value;
  if (--tally.left == 0)
    lull_future_complete(&tally.done);
  return 0;
}

static void *sleeper(void *ms) {
  MUST(lull_sleep((int64_t)ms * 1000000));
  return report((u64)ms);
}
static u64 run_timers(u64 n) {
  tally.left = n;
  for (u64 i = 0; i < n; ++i)
    lull_task_drop(lull_spawn(sleeper, (void *)(1 + scramble(i) % 100)));
  MUST(lull_await(&tally.done));
  return tally.sum;
}

static lull_future *events;
static volatile u64 salt; /* Makes the second value impossible to recompute. */
static void *parker(void *index) {
  u64 a = (u64)index, b = scramble(a) + salt;
  MUST(lull_await(&events[a]));
  return report(a ^ b);
}
static u64 run_parked(u64 n) {
  tally.left = n;
  u64 before = resident_bytes();
  events = zeroed(n, sizeof *events);
  for (u64 i = 0; i < n; ++i)
    lull_task_drop(lull_spawn(parker, (void *)i));
  MUST(lull_yield());
  report_bytes(resident_bytes() - before);
  for (u64 i = 0; i < n; ++i)
    lull_future_complete(&events[i]);
  MUST(lull_await(&tally.done));
  free(events);
  return tally.sum;
}

/* A plain thread that answers each request with a wake. */
static struct {
  sem_t asked;
  lull_waker *asker;
  u64 value;
} helper;
static void *help(void *rounds) {
  for (u64 i = 0; i < (u64)rounds; ++i) {
    MUST(sem_wait(&helper.asked));
    lull_waker *asker = helper.asker;
    ++helper.value;
    lull_waker_wake(asker);
    lull_waker_drop(asker);
  }
  return 0;
}
static void ask(lull_waker *waker, void *_) {
  helper.asker = waker;
  sem_post(&helper.asked);
}
static u64 run_cross_thread(u64 n) {
  pthread_t thread;
  MUST(sem_init(&helper.asked, 0, 0));
  MUST(pthread_create(&thread, 0, help, (void *)n));
  for (u64 i = 0; i < n; ++i)
    MUST(lull_park_with(ask, 0));
  pthread_join(thread, 0);
  return helper.value;
}

enum { ENDS = 2 * 64, MESSAGE = 64 };
static void *echo_server(void *socket) {
  char buffer[2 * MESSAGE];
  for (ptrdiff_t got;
       (got = lull_socket_read(socket, buffer, sizeof buffer, lull_wait_never())) > 0;)
    MUST(lull_socket_write_all(socket, buffer, got, lull_wait_never()));
  lull_socket_close(socket);
  return 0;
}
static void *echo_client(void *socket) {
  char request[MESSAGE] = {0}, reply[2 * MESSAGE];
  u64 sum = 0;
  for (u64 i = 0, echoed; i < rounds_each; ++i) {
    memcpy(request, &i, sizeof i);
    MUST(lull_socket_write_all(socket, request, MESSAGE, lull_wait_never()));
    for (ptrdiff_t have = 0, got; have < MESSAGE; have += got) {
      got = lull_socket_read(socket, reply + have, sizeof reply - have, lull_wait_never());
      MUST(got <= 0);
    }
    memcpy(&echoed, reply, sizeof echoed);
    sum += echoed;
  }
  lull_socket_close(socket);
  return (void *)sum;
}
static u64 run_echo(u64 n) {
  lull_task *tasks[ENDS];
  rounds_each = n / (ENDS / 2);
  for (int i = 0, fds[2]; i < ENDS; ++i) {
    lull_socket *socket;
    if (i % 2 == 0)
      MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
    MUST(lull_socket_adopt(&socket, fds[i % 2]));
    tasks[i] = lull_spawn(i % 2 ? echo_client : echo_server, socket);
  }
  return join_all(tasks, ENDS);
}

const struct workload workloads[] = {{"fib", run_fib},
                                     {"chain", run_chain},
                                     {"chain-suspend", run_chain_suspend},
                                     {"deep-resume", run_deep_resume},
                                     {"yield", run_yield},
                                     {"pingpong", run_pingpong},
                                     {"mutex", run_mutex},
                                     {"spawn", run_spawn},
                                     {"timers", run_timers},
                                     {"parked", run_parked},
                                     {"cross-thread", run_cross_thread},
                                     {"echo", run_echo},
                                     {0, 0}};
