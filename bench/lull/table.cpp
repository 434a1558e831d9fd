// The peers' workloads on Lull's C++ API.
#include "tasks.hpp"

#include "calls.h"
#include <semaphore.h>
#include <sys/socket.h>
#include <thread>

static u64 run_yield(u64 n) { return run_crowd<yielder>(1000, n); }

static lull::Channel<u64> ping(1), pong(1);
static u64 run_pingpong(u64 n) {
  lull::Task<> other = lull::spawn([rounds = n / 2] {
    for (u64 i = 0; i < rounds; ++i)
      pong.send(ping.recv().value() + 1);
  });
  u64 v = 0;
  for (u64 i = 0; i < n / 2; ++i) {
    ping.send(v + 1);
    v = pong.recv().value();
  }
  other.join();
  return v;
}

static u64 run_spawn(u64 n) { return run_bursts(1000, n); }

static lull::Mutex mutex;
static u64 counter;
static u64 locker(u64 /*id*/) {
  for (u64 i = 0, rounds = rounds_each; i < rounds; ++i) {
    std::lock_guard lock(mutex);
    u64 seen = counter;
    lull::yield();
    counter = seen + 1;
  }
  return 0;
}
static u64 run_mutex(u64 n) {
  run_crowd<locker>(100, n);
  return counter;
}

/// Collects one value from each of `left` detached tasks.
static struct {
  u64 left, sum;
  lull::Future<> done;
} tally;
static void report(u64 value) {
  tally.sum += value;
  if (--tally.left == 0)
    tally.done.complete();
}

static u64 run_timers(u64 n) {
  tally.left = n;
  for (u64 i = 0; i < n; ++i)
    lull::spawn([ms = 1 + scramble(i) % 100] {
      lull::sleep(std::chrono::milliseconds(ms));
      report(ms);
    }).detach();
  tally.done.wait();
  return tally.sum;
}

static lull::Future<> *events;
static volatile u64 salt; // Makes the second value impossible to recompute.
static u64 run_parked(u64 n) {
  tally.left = n;
  u64 before = resident_bytes();
  std::vector<lull::Future<>> owned(n);
  events = owned.data();
  for (u64 i = 0; i < n; ++i)
    lull::spawn([a = i] {
      u64 b = scramble(a) + salt;
      events[a].wait();
      report(a ^ b);
    }).detach();
  lull::yield();
  report_bytes(resident_bytes() - before);
  for (lull::Future<> &event : owned)
    event.complete();
  tally.done.wait();
  return tally.sum;
}

/// A plain thread answers each request with a wake.
static u64 run_cross_thread(u64 n) {
  sem_t asked;
  lull::Waker asker;
  u64 value = 0;
  if (sem_init(&asked, 0, 0) != 0)
    die("sem_init");
  std::jthread helper([&] {
    for (u64 i = 0; i < n; ++i) {
      if (sem_wait(&asked) != 0)
        die("sem_wait");
      lull::Waker taken = std::exchange(asker, {});
      ++value;
      taken.wake();
    }
  });
  for (u64 i = 0; i < n; ++i)
    lull::park_with([&](lull::Waker waker) {
      asker = std::move(waker);
      sem_post(&asked);
    });
  return value;
}

constexpr size_t pairs = 64, message = 64;
static u64 echo_server(lull::Socket socket) {
  char buffer[2 * message];
  while (size_t got = socket.read(buffer))
    socket.write_all(buffer, got);
  return 0;
}
static u64 echo_client(lull::Socket socket) {
  char request[message] = {}, reply[2 * message];
  u64 sum = 0;
  for (u64 i = 0, echoed; i < rounds_each; ++i) {
    memcpy(request, &i, sizeof i);
    socket.write_all(request, message);
    for (size_t have = 0, got; have < message; have += got)
      if (got = socket.read(reply + have, sizeof reply - have); got == 0)
        abort();
    memcpy(&echoed, reply, sizeof echoed);
    sum += echoed;
  }
  return sum;
}
static u64 run_echo(u64 n) {
  Tasks tasks;
  rounds_each = n / pairs;
  for (size_t i = 0; i < pairs; ++i) {
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) != 0)
      die("socketpair");
    tasks.push_back(lull::spawn(echo_server, lull::Socket::adopt(fds[0])));
    tasks.push_back(lull::spawn(echo_client, lull::Socket::adopt(fds[1])));
  }
  return join_all(tasks);
}

const workload workloads[] = {{"fib", run_fib},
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
                              {}};
