// The C++20 peer's coroutine types, with pooled frames, and its run queue.
#pragma once

#include <coroutine>
#include <new>
#include <utility>

#include "../measure.h"

namespace {

using Handle = std::coroutine_handle<>;

// ---- Frame allocation ----

#ifdef PLAIN_NEW
struct Frame {};
#else
struct Frame {
  static constexpr size_t grain = 16, largest = 1024, chunk = 256 << 10;
  struct Free {
    Free *next;
  };
  static inline constinit thread_local Free *lists[largest / grain + 1] = {};
  static inline constinit thread_local char *cursor = nullptr, *limit = nullptr;

  NOINLINE static void *carve(size_t size) {
    if (size_t(limit - cursor) < size) {
      cursor = static_cast<char *>(::operator new(chunk));
      limit = cursor + chunk;
    }
    return std::exchange(cursor, cursor + size);
  }
  static void *operator new(size_t size) {
    if (size > largest)
      return ::operator new(size);
    size_t c = (size + grain - 1) / grain;
    Free *f = lists[c];
    if (!f) [[unlikely]]
      return carve(c * grain);
    lists[c] = f->next;
    return f;
  }
  static void operator delete(void *p, size_t size) {
    if (size > largest)
      return ::operator delete(p);
    size_t c = (size + grain - 1) / grain;
    lists[c] = ::new (p) Free{lists[c]};
  }
};
#endif

// ---- Run queue ----

// Queue nodes are awaiters, so they live in the suspended frame.
struct Waiter {
  Waiter *next;
  Handle handle;
};

struct Queue {
  Waiter *head = nullptr, **tail = &head;
  void push(Waiter *w) {
    w->next = nullptr;
    *tail = w;
    tail = &w->next;
  }
  Waiter *pop() {
    Waiter *w = head;
    if (w && !(head = w->next))
      tail = &head;
    return w;
  }
  Waiter *take_all() {
    tail = &head;
    return std::exchange(head, nullptr);
  }
};

constinit Queue ready;

void wake(Waiter *&slot) {
  if (slot)
    ready.push(std::exchange(slot, nullptr));
}

struct Suspend : Waiter {
  Suspend() {}
  bool await_ready() const noexcept { return false; }
  void await_resume() const noexcept {}
};

struct Yield : Suspend {
  Yield() {}
  void await_suspend(Handle h) noexcept {
    handle = h;
    ready.push(this);
  }
};

// ---- Coroutine types ----

#ifdef EAGER
// An eager call, which must be awaited.  One that finishes without suspending
// makes no indirect branch.
template <class T> class [[nodiscard]] task {
public:
  struct promise_type : Frame {
    task *owner;
    promise_type() {}
    task get_return_object() { return task(*this); }
    std::suspend_never initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct Return : std::suspend_always {
        Handle caller;
        bool await_ready() const noexcept { return !caller; }
        Handle await_suspend(Handle self) const noexcept {
          Handle next = caller;
          self.destroy();
          return next;
        }
      };
      return Return{{}, owner->caller};
    }
    void return_value(T v) {
      owner->value = v;
      owner->done = true;
    }
    void unhandled_exception() { std::abort(); }
  };

  task(task &&) = delete;
  bool await_ready() const noexcept { return done; }
  void await_suspend(Handle h) noexcept { caller = h; }
  T await_resume() const noexcept { return value; }

private:
  explicit task(promise_type &p) { p.owner = this; }
  T value;
  Handle caller;
  bool done = false;
};
#else
// A lazy call: starts when awaited and returns by symmetric transfer.
template <class T> class [[clang::coro_await_elidable, nodiscard]] task {
public:
  struct promise_type : Frame {
    Handle caller;
    T value;
    promise_type() {}
    task get_return_object() { return task(Self::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct Return : std::suspend_always {
        Handle await_suspend(Self h) noexcept { return h.promise().caller; }
      };
      return Return{};
    }
    void return_value(T v) { value = v; }
    void unhandled_exception() { std::abort(); }
  };

  task(task &&) = delete;
  ~task() { self.destroy(); }
  bool await_ready() const noexcept { return false; }
  Handle await_suspend(Handle caller) noexcept {
    self.promise().caller = caller;
    return self;
  }
  T await_resume() const noexcept { return self.promise().value; }

private:
  using Self = std::coroutine_handle<promise_type>;
  explicit task(Self h) : self(h) {}
  Self self;
};
#endif

// A spawned task: queued when created, and joined exactly once.
struct [[nodiscard]] job {
  struct promise_type : Frame {
    Waiter *joiner = nullptr;
    u64 value;
    promise_type() {}
    job get_return_object() { return {Self::from_promise(*this)}; }
    Yield initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept {
      if (joiner)
        ready.push(joiner);
      return {};
    }
    void return_value(u64 v) { value = v; }
    void unhandled_exception() { std::abort(); }
  };
  using Self = std::coroutine_handle<promise_type>;

  struct Join : Waiter {
    Self self;
    explicit Join(Self s) : self(s) {}
    bool await_ready() const noexcept { return self.done(); }
    void await_suspend(Handle h) noexcept {
      handle = h;
      self.promise().joiner = this;
    }
    u64 await_resume() noexcept {
      u64 v = self.promise().value;
      self.destroy();
      return v;
    }
  };
  Join operator co_await() const { return Join(self); }
  Self self;
};

// A spawned task that nobody joins; it frees itself.
struct detached {
  struct promise_type : Frame {
    detached get_return_object() { return {}; }
    Yield initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
};

} // namespace
