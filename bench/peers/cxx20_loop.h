// The C++20 peer's loop, and what its coroutines wait on.
#pragma once

#include <atomic>
#include <cerrno>
#include <vector>

#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "cxx20_task.h"

namespace {

// ---- Synchronisation ----

// One-shot event with one waiter.
class Event {
  static inline Waiter fired;
  Waiter *state = nullptr;

public:
  void set() {
    Waiter *w = std::exchange(state, &fired);
    if (w && w != &fired)
      ready.push(w);
  }
  struct Wait : Suspend {
    Event &event;
    explicit Wait(Event &e) : event(e) {}
    bool await_ready() const noexcept { return event.state == &fired; }
    void await_suspend(Handle h) noexcept {
      handle = h;
      event.state = this;
    }
  };
  Wait wait() { return Wait(*this); }
};

// Capacity-1 channel with one sender and one receiver.
class Channel {
  u64 slot = 0;
  bool full = false;
  Waiter *sender = nullptr, *receiver = nullptr;

public:
  struct Send : Waiter {
    Channel &c;
    u64 value;
    Send(Channel &c, u64 v) : c(c), value(v) {}
    bool await_ready() const noexcept { return !c.full; }
    void await_suspend(Handle h) noexcept {
      handle = h;
      c.sender = this;
    }
    void await_resume() noexcept {
      c.slot = value;
      c.full = true;
      wake(c.receiver);
    }
  };
  struct Receive : Waiter {
    Channel &c;
    explicit Receive(Channel &c) : c(c) {}
    bool await_ready() const noexcept { return c.full; }
    void await_suspend(Handle h) noexcept {
      handle = h;
      c.receiver = this;
    }
    u64 await_resume() noexcept {
      c.full = false;
      wake(c.sender);
      return c.slot;
    }
  };
  Send send(u64 v) { return Send(*this, v); }
  Receive receive() { return Receive(*this); }
};

// Fair mutex: unlock passes ownership to the oldest waiter.
class Mutex {
  bool held = false;
  Queue waiters;

public:
  struct Lock : Suspend {
    Mutex &m;
    explicit Lock(Mutex &m) : m(m) {}
    bool await_ready() noexcept { return !std::exchange(m.held, true); }
    void await_suspend(Handle h) noexcept {
      handle = h;
      m.waiters.push(this);
    }
  };
  Lock lock() { return Lock(*this); }
  void unlock() {
    if (Waiter *w = waiters.pop())
      ready.push(w);
    else
      held = false;
  }
};

// ---- Timers: a hashed wheel of 1 ms ticks ----

constexpr u64 tick_ns = 1000000, wheel_slots = 1024;
Queue wheel[wheel_slots];
u64 wheel_tick, sleepers;

struct Sleep : Suspend {
  u64 due;
  explicit Sleep(u64 ms) : due(nanos(CLOCK_MONOTONIC) / tick_ns + ms + 1) {}
  void await_suspend(Handle h) noexcept {
    handle = h;
    wheel[due % wheel_slots].push(this);
    ++sleepers;
  }
};

// Advances one tick, so that expired frames run while they are still in cache.
void wait_for_timers() {
  u64 at = ++wheel_tick * tick_ns;
  timespec t{time_t(at / 1000000000), long(at % 1000000000)};
  while (nanos(CLOCK_MONOTONIC) < at)
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, nullptr);
  Queue &slot = wheel[wheel_tick % wheel_slots];
  for (Waiter *w = slot.take_all(), *next; w; w = next) {
    next = w->next;
    if (static_cast<Sleep *>(w)->due > wheel_tick) {
      slot.push(w);
    } else {
      --sleepers;
      w->handle.resume();
    }
  }
}

// ---- Sockets: edge-triggered epoll with cached readiness ----

int poller = -1;
u64 open_sockets;

class Socket {
  int fd;
  bool readable = false;
  Waiter *reader = nullptr;

public:
  explicit Socket(int fd) : fd(fd) {
    epoll_event e{EPOLLIN | EPOLLRDHUP | EPOLLET, {this}};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &e))
      die("epoll_ctl");
    ++open_sockets;
  }
  Socket(Socket &&) = delete;
  ~Socket() {
    close(fd);
    --open_sockets;
  }
  void on_event() {
    readable = true;
    wake(reader);
  }
  struct Readable : Suspend {
    Socket &s;
    explicit Readable(Socket &s) : s(s) {}
    bool await_ready() const noexcept { return s.readable; }
    void await_suspend(Handle h) noexcept {
      handle = h;
      s.reader = this;
    }
  };
  // Returns 0 at end of stream.  A short read means the socket is drained.
  task<size_t> read_some(char *buf, size_t size) {
    for (;;) {
      co_await Readable(*this);
      ssize_t got = recv(fd, buf, size, 0);
      if (got < 0 && errno != EAGAIN)
        die("recv");
      readable = got == ssize_t(size);
      if (got >= 0)
        co_return got;
    }
  }
  // With one small message in flight the send buffer is never full.
  void write(const char *buf, size_t size) {
    if (send(fd, buf, size, MSG_NOSIGNAL) != ssize_t(size))
      die("send");
  }
};

void wait_for_sockets() {
  epoll_event events[128];
  int n = epoll_wait(poller, events, 128, -1);
  for (int i = 0; i < n; ++i)
    static_cast<Socket *>(events[i].data.ptr)->on_event();
}

// ---- Other threads ----

// Futex-backed binary semaphore for one waiting thread; it never spins.
class Parker {
  enum { asleep = -1, empty, notified };
  std::atomic<int> state{empty};

public:
  void park() {
    if (state.fetch_sub(1) == notified)
      return;
    do
      syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, asleep, nullptr);
    while (state.load() == asleep);
    state.exchange(empty);
  }
  void unpark() {
    if (state.exchange(notified) == asleep)
      syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
  }
};

std::atomic<Waiter *> inbox;
Parker loop_parker;

inline void wake_from_other_thread(Waiter *w) {
  w->next = inbox.load(std::memory_order_relaxed);
  while (!inbox.compare_exchange_weak(w->next, w)) {
  }
  loop_parker.unpark();
}

void wait_for_threads() {
  loop_parker.park();
  for (Waiter *w = inbox.exchange(nullptr); w;)
    ready.push(std::exchange(w, w->next));
}

// Each workload waits on one kind of source, so the loop blocks on only one.
u64 run(job root) {
  wheel_tick = nanos(CLOCK_MONOTONIC) / tick_ns;
  for (;;) {
    while (Waiter *w = ready.pop())
      w->handle.resume();
    if (root.self.done())
      return job::Join(root.self).await_resume();
    if (sleepers)
      wait_for_timers();
    else if (open_sockets)
      wait_for_sockets();
    else
      wait_for_threads();
  }
}

task<u64> join_all(std::vector<job> &jobs) {
  u64 sum = 0;
  for (job j : jobs)
    sum += co_await j;
  co_return sum;
}

} // namespace
