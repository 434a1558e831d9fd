// The clock, sleeps and deadlines. The payload of a waiter of kind `timer` is its deadline.
#include "events/events.h"
#include "sync/any.h"
#include "time/wheel.h"

using namespace lull::rt;

namespace {

int64_t saturating_add(int64_t time, int64_t duration) {
  return __builtin_elementwise_add_sat(time, duration);
}

// Apart, so that the structure is no local of a function that waits.
[[gnu::noinline]] int64_t read_clock() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return int64_t{time.tv_sec} * second + time.tv_nsec;
}

int64_t delay() {
  Events &loop = *thread().events;
  int64_t left = loop.time.wheel->next_due() - lull_now();
  if (left <= 0)
    return 0;
  if (loop.time.jump)
    return loop.jobs.first ? forever : 0;
  return left;
}

void expire() {
  TimeSource &time = thread().events->time;
  int64_t now = lull_now();
  while (Waiter *timer = time.wheel->take_due(now)) {
    --time.waiters;
    wake(timer, 0);
  }
}

void jump() {
  Events &loop = *thread().events;
  while (!loop.jobs.first && !thread().ready) {
    loop.time.virtual_now = loop.time.wheel->next_due();
    expire();
  }
}

bool withdraw_timer(Waiter *timer) {
  unlink(timer);
  --thread().events->time.waiters;
  return true;
}

[[gnu::noinline]] void start_wheel(TimeSource &time, int64_t deadline) {
  if (!time.wheel) {
    time.wheel = zeroed_heap_block<Wheel>();
    time.delay = delay;
    time.expire = expire;
    thread().withdraw[size_t(Wait::timer)] = withdraw_timer;
  }
  time.wheel->restart_at(__builtin_elementwise_min(lull_now(), deadline));
  expect_events();
}

/// The caller has just seen that the deadline has not passed.
int arm(Waiter *timer, int64_t deadline) {
  TimeSource &time = events().time;
  if (time.waiters++ == 0)
    start_wheel(time, deadline);
  timer->payload.number = deadline;
  time.wheel->insert(timer);
  return 0;
}

[[gnu::noinline]] int pass_without_sleeping() {
  if (budget_is_spent())
    lull_yield();
  return 0;
}

[[gnu::always_inline]] inline int sleep_until(int64_t deadline) {
  Task *task = thread().task;
  if (task->refusal) [[unlikely]]
    return task->refusal;
  task->wait = Wait::timer;
  arm(task, deadline);
  return LULL_ABI(suspend)();
}

constexpr lull_wait_kind deadline_kind{
    .wait = Wait::timer,
    .check = [](int64_t deadline) { return int(lull_now() >= deadline); },
    .enlist = arm,
    .is_value = true,
};

} // namespace

int64_t lull_now() {
  Events *loop = thread().events;
  if (!loop)
    return read_clock();
  return loop->time.jump ? loop->time.virtual_now : saturating_add(read_clock(), loop->time.lead);
}

int lull_sleep(int64_t ns) {
  return ns <= 0 ? pass_without_sleeping() : sleep_until(saturating_add(lull_now(), ns));
}

int lull_sleep_until(int64_t time) {
  return time <= lull_now() ? pass_without_sleeping() : sleep_until(time);
}

lull_wait lull_deadline_at(int64_t time) { return {&deadline_kind, time}; }

lull_wait lull_deadline_after(int64_t ns) {
  return lull_deadline_at(saturating_add(lull_now(), ns));
}

void lull_set_virtual_clock(bool on) {
  TimeSource &time = events().time;
  time.virtual_now = lull_now();
  if (time.jump)
    time.lead = __builtin_elementwise_max(time.lead, time.virtual_now - read_clock());
  time.jump = on ? jump : nullptr;
}
