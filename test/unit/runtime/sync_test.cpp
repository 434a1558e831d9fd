// Mutexes, semaphores, channels and the budget.
#include "support.h"

#include <array>

namespace {

using Mutex = LoopTest;
using Semaphore = LoopTest;
using Channel = LoopTest;
using Budget = LoopTest;

// U: unlock. C: cancel the first waiter. R: the loop runs.
TEST_F(Mutex, CancelledWaiterEitherGetsTheLockOrPassesItOn) {
  in_every_order("UCR", [](const std::string &events) {
    lull_mutex mutex{};
    ASSERT_TRUE(lull_mutex_try_lock(&mutex));
    Started first([&] { return lull_mutex_lock(&mutex); });
    Started second([&] { return lull_mutex_lock(&mutex); });
    for (char event : events)
      event == 'U' ? lull_mutex_unlock(&mutex) : event == 'C' ? first.cancel() : settle();
    bool handed = is_before(events, 'U', 'C');
    EXPECT_EQ(first.poll(), handed ? 0 : -ECANCELED);
    EXPECT_EQ(second.poll(), handed ? pending : 0);
    EXPECT_EQ(mutex.holder, handed ? first.task : second.task);
  });
}

// P: release two permits. C: cancel the first waiter. R: the loop runs.
TEST_F(Semaphore, NoPermitIsLost) {
  in_every_order("PCR", [](const std::string &events) {
    lull_semaphore semaphore{};
    Started first([&] { return lull_semaphore_acquire(&semaphore); });
    Started second([&] { return lull_semaphore_acquire(&semaphore); });
    for (char event : events)
      event == 'P'   ? lull_semaphore_release(&semaphore, 2)
      : event == 'C' ? first.cancel()
                     : settle();
    bool handed = is_before(events, 'P', 'C');
    EXPECT_EQ(first.poll(), handed ? 0 : -ECANCELED);
    EXPECT_EQ(second.poll(), 0);
    EXPECT_EQ(lull_semaphore_permits(&semaphore), handed ? 0U : 1U);
  });
}

int status_after(char first_event) {
  return first_event == 'C' ? -ECANCELED : first_event == 'X' ? -EPIPE : 0;
}

// T: the other side tries. C: cancel. X: close. The channel is freed before the waiter resumes.
TEST_F(Channel, WaitingReceiverGetsTheItemOrTakesNothing) {
  for (size_t capacity : {0, 1})
    in_every_order("TCX", [&](const std::string &events) {
      lull_channel *channel = lull_channel_new(sizeof(int), capacity);
      int sent = 7;
      int received = 0;
      int offer = pending;
      Started call([&] { return lull_channel_recv(channel, &received); });
      for (char event : events)
        if (event == 'T')
          offer = lull_channel_try_send(channel, &sent);
        else
          event == 'C' ? call.cancel() : lull_channel_close(channel);
      int left = 0;
      int drained = lull_channel_try_recv(channel, &left);
      lull_channel_free(channel);
      EXPECT_EQ(call.poll(), status_after(events[0]));
      EXPECT_EQ(drained, left ? 0 : -EPIPE);
      EXPECT_EQ(received + left, offer == 0 ? sent : 0);
      EXPECT_EQ(offer == -EPIPE, is_before(events, 'X', 'T'));
    });
}

TEST_F(Channel, WaitingSenderDeliversTheItemOrKeepsIt) {
  in_every_order("TCX", [](const std::string &events) {
    lull_channel *channel = lull_channel_new(sizeof(int), 0);
    int sent = 7;
    int received = 0;
    Started call([&] { return lull_channel_send(channel, &sent); });
    for (char event : events)
      if (event == 'T')
        EXPECT_EQ(lull_channel_try_recv(channel, &received) == 0, events[0] == 'T');
      else
        event == 'C' ? call.cancel() : lull_channel_close(channel);
    lull_channel_free(channel);
    EXPECT_EQ(call.poll(), status_after(events[0]));
    EXPECT_EQ(received, events[0] == 'T' ? sent : 0);
  });
}

TEST_F(Channel, ItemsOfAnySizeGoRoundTheRing) {
  for (size_t size : {0, 1, 8, 9, 100}) {
    lull_channel *channel = lull_channel_new(size, 3);
    for (int i = 0; i < 20; ++i) {
      std::string item(size, char('a' + i));
      EXPECT_EQ(lull_channel_try_send(channel, item.data()), 0);
      if (i < 2)
        continue;
      EXPECT_EQ(lull_channel_try_send(channel, item.data()), -EAGAIN);
      EXPECT_EQ(lull_channel_try_recv(channel, item.data()), 0);
      EXPECT_EQ(item, std::string(size, char('a' + i - 2)));
    }
    lull_channel_free(channel);
  }
}

/// Whether a task that repeats an operation lets another run. The operation must always give 0,
/// although the task is cancelled.
template <class Operation> bool gives_way(Operation operation) {
  bool other_ran = false;
  Call busy([&] {
    lull_cancel(busy.task);
    for (int i = 0; i < 1000; ++i)
      if (operation() != 0)
        return -1;
    return int(other_ran);
  });
  Call other([&] { return other_ran = true; });
  EXPECT_GE(busy.finish(), 0);
  return busy.status == 1;
}

TEST_F(Budget, ReadyOperationsGiveWay) {
  lull_mutex mutex{};
  EXPECT_TRUE(gives_way([&] {
    int status = lull_mutex_lock(&mutex);
    lull_mutex_unlock(&mutex);
    return status;
  }));
  lull_semaphore semaphore{};
  lull_semaphore_release(&semaphore, 1000);
  EXPECT_TRUE(gives_way([&] { return lull_semaphore_acquire(&semaphore); }));
  lull_channel *channel = lull_channel_new(0, 1000);
  EXPECT_TRUE(gives_way([&] { return lull_channel_send(channel, nullptr); }));
  EXPECT_TRUE(gives_way([&] { return lull_channel_recv(channel, nullptr); }));
  lull_channel_close(channel);
  EXPECT_TRUE(gives_way([&] { return lull_channel_recv(channel, nullptr) + EPIPE; }));
  lull_channel_free(channel);
  lull_shared_channel *shared = lull_shared_channel_new(0, 1000);
  EXPECT_TRUE(gives_way([&] { return lull_shared_channel_send(shared, nullptr); }));
  lull_shared_channel_free(shared);
  EXPECT_TRUE(gives_way([] { return lull_sleep(0); }));
  EXPECT_TRUE(gives_way([] { return await_either(lull_deadline_after(0)); }));

  Pair pair;
  lull_socket *socket = nullptr;
  ASSERT_EQ(lull_socket_adopt(&socket, pair.near), 0);
  std::array<char, 1000> bytes{};
  ASSERT_EQ(write(pair.far, bytes.data(), bytes.size()), 1000);
  EXPECT_TRUE(gives_way([&] { return lull_socket_read(socket, bytes.data(), 1, {}) - 1; }));
  EXPECT_TRUE(gives_way([&] { return lull_socket_write(socket, "", 0, {}); }));
  EXPECT_EQ(lull_socket_release(socket), pair.near);
}

TEST_F(Budget, AwaitJoinAndParkNeverSpendIt) {
  lull_future done{};
  lull_future_complete(&done);
  EXPECT_FALSE(gives_way([&] { return lull_await(&done); }));
  Started finished([] { return 0; });
  EXPECT_FALSE(gives_way([&] { return lull_join(finished.task, nullptr); }));
  auto wake_at_once = [](lull_waker *waker, void *) {
    lull_waker_wake(waker);
    lull_waker_drop(waker);
  };
  EXPECT_FALSE(gives_way([&] { return lull_park_with(wake_at_once, nullptr); }));
}

TEST_F(Budget, YieldComesBeforeTheOperation) {
  lull_channel *channel = lull_channel_new(0, 1000);
  int returned = 0;
  Call busy([&] {
    while (lull_channel_send(channel, nullptr) == 0)
      ++returned;
    return 0;
  });
  lull_loop_step();
  int queued = 0;
  while (lull_channel_try_recv(channel, nullptr) == 0)
    ++queued;
  EXPECT_EQ(queued, returned);
  // The sender is inside a call, yet no waiter.
  lull_channel_close(channel);
  lull_channel_free(channel);
  EXPECT_EQ(busy.poll(), 0);
  EXPECT_EQ(queued, returned);
}

} // namespace
