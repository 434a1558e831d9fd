// What the loop does between rounds: sleep if it is idle, queue the tasks whose events have come,
// and tell whether any still can.
#include "events/events.h"

#include "core/memory.h"

namespace lull::rt {
namespace {

// No event tells of a thread that ends while holding a waker, so a loop with only wakers to hope
// for counts the threads now and then.
constexpr int64_t first_doubt = 100 * millisecond;
constexpr unsigned most_doublings = 4;

/// A loop that expects to sleep this long has time to return memory.
constexpr int64_t long_sleep = 10 * millisecond;

void destroy(Events &loop) {
  if (lull_park *woken = loop.inbox.woken.load())
    loop.inbox.deliver(woken, false);
  if (loop.descriptors.table)
    loop.descriptors.destroy(loop.descriptors.table);
  free(loop.time.wheel);
  free(&loop);
}

/// The task will never resume, so its wakers must wake nothing.
void end_park_wait(Task *task, void * /*unused*/) {
  if (task->wait == Wait::park)
    withdraw(task);
}

void end_events(Cleanup *cleanup) {
  for_each_task(end_park_wait, nullptr);
  auto &loop = *static_cast<Events *>(cleanup);
  thread().events = nullptr;
  if (loop.inbox.visitors.add(ptrdiff_t(loop.inbox.armed + loop.inbox.taken)) == 0)
    destroy(loop);
}

void read_mail(Inbox &inbox) {
  if (inbox.woken.load())
    inbox.deliver(inbox.woken.exchange(nullptr), true);
  if (inbox.abandoned.load()) {
    size_t count = inbox.abandoned.exchange(0);
    inbox.armed -= count;
    inbox.taken += count;
  }
}

void collect(Events &loop, int64_t timeout) {
  DescriptorSource &descriptors = loop.descriptors;
  Inbox &inbox = loop.inbox;
  bool polls = descriptors.waiters || descriptors.host_timeout;
  bool sleeps = timeout != 0;
  if (sleeps && inbox.armed) {
    inbox.sleep.exchange(polls ? Inbox::in_poller : Inbox::on_word);
    if (has_mail(inbox))
      timeout = 0;
  }
  if (polls)
    descriptors.wait(descriptors.table, timeout);
  else if (timeout != 0)
    sleep_on(inbox.sleep, inbox.armed ? Inbox::on_word : Inbox::awake, timeout);
  if (descriptors.host_timeout)
    rest_in_host(loop);
  else if (sleeps)
    inbox.sleep.poke(Inbox::awake);

  if (loop.time.waiters)
    loop.time.expire();
  if (polls)
    descriptors.dispatch(descriptors.table);
  if (inbox.armed)
    read_mail(inbox);
  if (loop.time.jump && loop.time.waiters && !thread().ready)
    loop.time.jump();
}

/// For a loop that only a waker can help. Returns false if none ever will.
bool wait_for_wakers(Events &loop) {
  if (!loop.inbox.armed)
    return false;
  collect(loop, first_doubt << loop.doubts);
  if (thread().ready) {
    loop.doubts = 0;
    return true;
  }
  loop.doubts += loop.doubts < most_doublings;
  auto *count_active = as_atomic(process().count_active_threads).load();
  if ((count_active ? count_active() : count_threads()) > 1)
    return true;
  // The last other thread may have sent a wake just before it ended.
  read_mail(loop.inbox);
  return thread().ready != nullptr;
}

bool gather(bool may_sleep) {
  Events &loop = *thread().events;
  bool has_waiters = loop.time.waiters || loop.descriptors.waiters || loop.jobs.first;
  if (may_sleep) {
    int64_t timeout = until_next_timer(loop);
    if ((timeout == forever || timeout >= long_sleep) && trim_memory())
      timeout = until_next_timer(loop);
    if (!has_waiters)
      return wait_for_wakers(loop);
    collect(loop, timeout);
  } else if (has_waiters || loop.descriptors.host_timeout) {
    collect(loop, 0);
  } else if (loop.inbox.armed) {
    read_mail(loop.inbox);
  } else {
    thread().attention &= ~Thread::has_events;
  }
  return true;
}

} // namespace

Events &start_events() {
  auto *loop = zeroed_heap_block<Events>();
  loop->run = end_events;
  at_thread_exit(loop);
  thread().gather = gather;
  return *(thread().events = loop);
}

void finish_visit(Events &loop) {
  uint32_t sleep = loop.inbox.sleep.exchange(Inbox::awake);
  if (sleep == Inbox::on_word)
    rouse(loop.inbox.sleep);
  else if (sleep == Inbox::in_poller)
    loop.descriptors.interrupt(loop.descriptors.table);
  if (loop.inbox.visitors.add(-1) == 0)
    destroy(loop);
}

void rest_in_host(Events &loop) { loop.inbox.sleep.exchange(Inbox::in_poller); }

} // namespace lull::rt
