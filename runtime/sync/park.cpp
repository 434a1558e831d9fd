// Parks and wakers. The numbered rules are in park.h.
#include "sync/park.h"

#include "core/pins.h"
#include "sync/any.h"

using namespace lull;
using namespace lull::rt;

namespace {

lull_park *as_park(const lull_waker *waker) {
  return reinterpret_cast<lull_park *>(const_cast<lull_waker *>(waker));
}

bool is_woken(const lull_park *park) { return (park->state.load() & lull_park::woken) != 0; }

void free_if_unheld(lull_park *park, uintptr_t state) {
  if (state < lull_park::owned)
    free(park);
}

void let_go(lull_park *park, uintptr_t hold) { free_if_unheld(park, park->state.add(-hold)); }

lull_park *next_posted(lull_park *park) { return static_cast<lull_park *>(park->link.peek()); }

/// `is_live` is false once the loop's thread has ended, and its tasks with it.
void deliver(lull_park *newest, bool is_live) {
  lull_park *oldest = nullptr;
  while (lull_park *park = newest) {
    newest = next_posted(park);
    park->link.poke(oldest);
    oldest = park;
  }
  while (lull_park *park = oldest) {
    oldest = next_posted(park);
    if (is_live) {
      Inbox &inbox = thread().events->inbox;
      --inbox.armed;
      ++inbox.taken;
      wake_waiters(park);
    }
    let_go(park, lull_park::posted);
  }
}

/// Rule 2. Returns false if the park is woken.
bool arm(lull_park *park) {
  Events &loop = events();
  uintptr_t state = park->state.load();
  do {
    if (state & lull_park::woken)
      return false;
    if ((state & (lull_park::refused | lull_park::armed)) || state < lull_park::one_waker)
      return true;
    park->link.poke(&loop);
  } while (!park->state.replace(state, state | lull_park::armed));
  ++loop.inbox.armed;
  loop.inbox.deliver = deliver;
  expect_events();
  return true;
}

/// Makes a park with no waiter refuse later wakes, and takes `hold` off it. Returns whether it was
/// woken first.
bool refuse(lull_park *park, uintptr_t hold) {
  uintptr_t state = park->state.load();
  uintptr_t next = 0;
  do {
    next = (state & ~uintptr_t{lull_park::armed}) - hold;
    if (!(state & lull_park::woken))
      next |= lull_park::refused;
  } while (!park->state.replace(state, next));
  if (state & lull_park::armed)
    --thread().events->inbox.armed;
  free_if_unheld(park, next);
  return (state & lull_park::woken) != 0;
}

/// Returns whether the park was woken.
bool consume(lull_park *park) {
  if (park->waiters.first) [[unlikely]]
    fatal("a park was released while a task waits on it");
  return refuse(park, lull_park::owned);
}

/// Returns false if the park is woken.
bool enlist_in(lull_park *park, Waiter *waiter) {
  if (!arm(park))
    return false;
  thread().withdraw[size_t(Wait::park)] = withdraw_from_park;
  waiter->payload.pointer = park;
  append(park->waiters, waiter);
  return true;
}

/// Holds a new park among the task's pins, so that an exception or a longjmp drops it.
struct ParkPin : FinalisedPin {
  lull_park *park;
};

[[gnu::noinline]] ParkPin *pin_new_park() {
  auto *pin = static_cast<ParkPin *>(push_pin(sizeof(ParkPin), Pin::guard));
  pin->finalise = [](FinalisedPin *self) {
    if (lull_park *park = static_cast<ParkPin *>(self)->park)
      consume(park);
  };
  pin->park = new_park(sizeof(lull_park), 1);
  return pin;
}

constexpr lull_wait_kind park_kind{
    .wait = Wait::park,
    .check = [](int64_t park) { return int(is_woken(subject_as<lull_park>(park))); },
    .enlist = [](Waiter *branch,
                 int64_t park) { return int(!enlist_in(subject_as<lull_park>(park), branch)); },
    .forsake =
        [](int64_t subject) {
          auto *park = subject_as<lull_park>(subject);
          return park->waiters.first ? is_woken(park) : refuse(park, 0);
        },
};

} // namespace

lull_park *rt::new_park(size_t size, unsigned wakers) {
  auto *park = heap_block<lull_park>(size);
  park->state.poke(lull_park::owned + wakers * lull_park::one_waker);
  park->waiters = {};
  return park;
}

int rt::begin_park_wait(lull_park *park, Wait kind) {
  Task *task = thread().task;
  if (task->refusal || park->waiters.first || !enlist_in(park, task))
    return consume(park) ? 0 : task->refusal;
  task->wait = kind;
  return must_suspend;
}

void rt::wake_waiters(lull_park *park) {
  bool consumed = false;
  while (park->waiters.first) {
    Waiter *waiter = take_first(park->waiters);
    consumed |= !(waiter->flags & Waiter::branch);
    wake(waiter, 0);
  }
  if (consumed)
    let_go(park, lull_park::owned);
}

bool rt::withdraw_from_park(Waiter *waiter) {
  unlink(waiter);
  if ((waiter->flags & Waiter::branch) ||
      !consume(static_cast<lull_park *>(waiter->payload.pointer)))
    return true;
  // Another thread's wake came first and is still on its way.
  wake_task(waiter, 0);
  return false;
}

bool Wake::claim(lull_waker *waker) {
  lull_park *park = as_park(waker);
  uintptr_t state = park->state.load();
  uintptr_t next = 0;
  do {
    if (state & (lull_park::woken | lull_park::refused))
      return false;
    next = (state & ~uintptr_t{lull_park::armed}) | lull_park::woken;
    if ((state & lull_park::armed) && park->link.peek() != thread().events)
      next |= lull_park::posted;
  } while (!park->state.replace(state, next));

  if (next & lull_park::posted) {
    to_post = park;
  } else if (state & lull_park::armed) {
    --thread().events->inbox.armed;
    wake_waiters(park);
  }
  return true;
}

void Wake::finish() {
  lull_park *park = to_post;
  if (!park)
    return;
  to_post = nullptr;
  auto &loop = *static_cast<Events *>(park->link.peek());
  lull_park *newest = loop.inbox.woken.peek();
  do
    park->link.poke(newest);
  while (!loop.inbox.woken.replace(newest, park));
  finish_visit(loop);
}

lull_park *lull_park_new() { return new_park(sizeof(lull_park), 0); }

lull_waker *lull_park_waker(lull_park *park) {
  park->state.add(lull_park::one_waker);
  if (park->waiters.first)
    arm(park);
  return as_waker(park);
}

int lull_park_wait(lull_park *park) { return wait_on_park(park, Wait::park); }

void lull_park_drop(lull_park *park) { consume(park); }

LULL_ASYNC int lull_park_with(void (*reg)(lull_waker *, void *), void *ctx) {
  ParkPin *pin = pin_new_park();
  lull_park *park = pin->park;
  reg(as_waker(park), ctx);
  pin->park = nullptr;
  unpin_to(thread().task, pin->below);
  return wait_on_park(park, Wait::park);
}

lull_wait lull_wait_park(lull_park *park) { return wait_for(park_kind, park); }

bool lull_waker_wake(lull_waker *waker) {
  Wake wake;
  bool won = wake.claim(waker);
  wake.finish();
  return won;
}

bool lull_waker_is_woken(const lull_waker *waker) { return is_woken(as_park(waker)); }

lull_waker *lull_waker_clone(lull_waker *waker) {
  as_park(waker)->state.add(lull_park::one_waker);
  return waker;
}

void lull_waker_drop(lull_waker *waker) {
  lull_park *park = as_park(waker);
  uintptr_t state = park->state.load();
  uintptr_t next = 0;
  Events *loop = nullptr;
  do {
    next = state - lull_park::one_waker;
    loop = nullptr;
    if ((next & lull_park::armed) && next < lull_park::one_waker) {
      next -= lull_park::armed;
      loop = static_cast<Events *>(park->link.peek());
    }
  } while (!park->state.replace(state, next));

  if (!loop) {
    free_if_unheld(park, next);
  } else if (loop == thread().events) {
    --loop->inbox.armed;
  } else {
    loop->inbox.abandoned.add(1);
    finish_visit(*loop);
  }
}
