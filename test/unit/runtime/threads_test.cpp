// Wakes, the blocking pool and the shared channel, across threads.
#include "support.h"

#include <atomic>
#include <deque>
#include <thread>
#include <vector>

namespace {

using Threads = LoopTest;

void wait_until(const std::atomic<int> &counter, int value) {
  while (counter < value)
    std::this_thread::yield();
}

TEST_F(Threads, WakeRousesALoopHoweverItSleeps) {
  Pair pair;
  for (lull_wait other : {lull_wait_never(), lull_deadline_after(hour), lull_wait_read(pair.near)})
    for (int i = 0; i < 30; ++i) {
      lull_park *park = lull_park_new();
      int message = 0;
      std::thread thread([&, waker = lull_park_waker(park)] {
        usleep(i * 10);
        message = 1;
        lull_waker_wake(waker);
        lull_waker_drop(waker);
      });
      EXPECT_EQ(Call([&] { return await_either(other, lull_wait_park(park)); }).finish(), 1);
      EXPECT_EQ(message, 1);
      lull_park_drop(park);
      thread.join();
    }
}

// W: another thread wakes. C: cancel. F: a future
// completes. The loop reads its inbox only afterwards.
TEST_F(Threads, WakeOnItsWayStillWins) {
  for (bool among_others : {false, true})
    in_every_order("WCF", [&](const std::string &events) {
      lull_park *park = lull_park_new();
      lull_waker *waker = lull_park_waker(park);
      lull_future future{};
      Started call([&] {
        return among_others ? await_either(lull_wait_future(&future), lull_wait_park(park))
                            : lull_park_wait(park);
      });
      bool woke = false;
      for (char event : events)
        if (event == 'W')
          std::thread([&] { woke = lull_waker_wake(waker), lull_waker_drop(waker); }).join();
        else
          event == 'C' ? call.cancel() : lull_future_complete(&future);
      char first = events[!among_others && events[0] == 'F'];
      EXPECT_EQ(woke, first == 'W');
      EXPECT_EQ(call.poll(), first == 'C' ? -ECANCELED : woke && among_others);
      if (among_others)
        lull_park_drop(park);
    });
}

TEST_F(Threads, OneOfTheRacingWakesAndTheCancelWins) {
  for (int i = 0; i < 150; ++i) {
    lull_park *park = lull_park_new();
    Started call([&] { return lull_park_wait(park); });
    std::atomic<int> wins = 0;
    auto race = [&](lull_waker *waker, bool wakes) {
      wins += wakes && lull_waker_wake(waker);
      lull_waker_drop(waker);
    };
    std::thread first(race, lull_park_waker(park), i % 2);
    std::thread second(race, lull_park_waker(park), i % 3);
    usleep(i % 5 * 20);
    call.cancel();
    int status = call.finish();
    first.join();
    second.join();
    EXPECT_EQ(wins, status == 0);
  }
}

TEST_F(Threads, WakerOutlivesItsLoop) {
  for (int i = 0; i < 40; ++i) {
    std::atomic<int> stage = 0;
    lull_waker *waker = nullptr;
    std::thread loop([&] {
      lull_park *park = lull_park_new();
      waker = lull_park_waker(park);
      Pair pair;
      Started reader([&] { return await_either(lull_wait_read(pair.near)); });
      Started call([&] { return lull_park_wait(park); });
      ++stage;
      if (i % 4 == 0)
        call.finish();
    });
    wait_until(stage, 1);
    if (i % 4 == 1)
      loop.join();
    bool woke = lull_waker_wake(waker);
    EXPECT_TRUE(i % 4 > 1 || woke == (i % 4 == 0));
    lull_waker_drop(waker);
    if (loop.joinable())
      loop.join();
  }
}

/// Blocking calls that end when the test lets them.
struct Gate {
  std::atomic<int> entered = 0;
  std::atomic<int> open = 0;
  void *result = nullptr;

  auto passing() {
    return [this] { return lull_spawn_blocking(pass, this, &result); };
  }

  static void *pass(void *argument) {
    auto *gate = static_cast<Gate *>(argument);
    ++gate->entered;
    while (!gate->open)
      usleep(200);
    return gate;
  }
};

TEST_F(Threads, PoolIsBoundedAndOnlyQueuedCallsCanBeCancelled) {
  unsigned usual = lull_set_blocking_limit(2);
  Gate gate;
  std::deque<Started> calls;
  for (int i = 0; i < 5; ++i)
    calls.emplace_back(gate.passing());
  wait_until(gate.entered, 2);
  calls[0].cancel();
  calls[2].cancel();
  EXPECT_EQ(calls[0].poll(), pending);
  EXPECT_EQ(calls[2].poll(), -ECANCELED);
  EXPECT_EQ(gate.entered, 2);

  EXPECT_EQ(lull_set_blocking_limit(3), 2U);
  wait_until(gate.entered, 3);
  gate.open = 1;
  for (int i : {0, 1, 3, 4})
    EXPECT_EQ(calls[i].finish(), 0);
  EXPECT_EQ(gate.entered, 4);
  EXPECT_EQ(gate.result, &gate);
  lull_set_blocking_limit(usual);
}

TEST_F(Threads, BlockingCallEitherRunsOrIsCancelled) {
  for (int i = 0; i < 200; ++i) {
    Gate gate;
    gate.open = 1;
    Started call(gate.passing());
    call.cancel();
    int status = call.finish();
    EXPECT_EQ(status, gate.entered ? 0 : -ECANCELED);
    EXPECT_EQ(gate.result, gate.entered ? &gate : nullptr);
  }
}

TEST_F(Threads, SharedChannelSkipsACancelledWaiter) {
  lull_shared_channel *channel = lull_shared_channel_new(sizeof(int), 0);
  int items[3] = {};
  std::deque<Started> receivers;
  for (int &item : items)
    receivers.emplace_back([&] { return lull_shared_channel_recv(channel, &item); });
  receivers[0].cancel();
  std::thread([&, item = 7] {
    EXPECT_EQ(lull_shared_channel_try_send(channel, &item), 0);
    lull_shared_channel_close(channel);
    EXPECT_EQ(lull_shared_channel_send(channel, &item), -EPIPE);
  }).join();
  receivers[1].cancel();
  EXPECT_EQ(receivers[0].finish(), -ECANCELED);
  EXPECT_EQ(receivers[1].finish(), 0);
  EXPECT_EQ(receivers[2].finish(), -EPIPE);
  EXPECT_EQ(std::vector(items, items + 3), std::vector({0, 7, 0}));
  EXPECT_EQ(lull_shared_channel_try_recv(channel, items), -EPIPE);
  lull_shared_channel_free(channel);
}

/// Makes the call, but cancels some attempts as soon as they wait, and then tries again.
template <class Body> int despite_cancels(unsigned &attempts, Body body) {
  for (;;) {
    Started call(body);
    if (++attempts % 3 == 0)
      call.cancel();
    if (call.finish() != -ECANCELED)
      return call.status;
  }
}

TEST_F(Threads, SharedChannelLosesAndRepeatsNothing) {
  constexpr int count = 600;
  for (size_t capacity : {0, 4}) {
    lull_shared_channel *channel = lull_shared_channel_new(sizeof(int), capacity);
    std::vector<int> times_received(2 * count);
    auto produce = [&](int parity) {
      unsigned attempts = 0;
      for (int item = parity; item < 2 * count; item += 2)
        EXPECT_EQ(
            despite_cancels(attempts, [&] { return lull_shared_channel_send(channel, &item); }), 0);
    };
    auto consume = [&] {
      unsigned attempts = 0;
      int latest[2] = {-1, -1};
      int item = 0;
      while (despite_cancels(attempts, [&] { return lull_shared_channel_recv(channel, &item); }) ==
             0) {
        EXPECT_LT(std::exchange(latest[item % 2], item), item);
        ++times_received[item];
      }
    };
    std::thread consumers[] = {std::thread(consume), std::thread(consume)};
    std::thread producer(produce, 1);
    produce(0);
    producer.join();
    lull_shared_channel_close(channel);
    for (std::thread &consumer : consumers)
      consumer.join();
    EXPECT_EQ(times_received, std::vector(2 * count, 1));
    lull_shared_channel_free(channel);
  }
}

TEST_F(Threads, ChannelsAreFreedElsewhereWhileTheirThreadMakesMoreAndEnds) {
  constexpr int count = 2000;
  lull_shared_channel *made = lull_shared_channel_new(sizeof(void *), 8);
  std::thread maker([made] {
    for (int i = 0; i < count; ++i) {
      void *channel = lull_channel_new(1, 1);
      EXPECT_EQ(lull_shared_channel_send(made, static_cast<void *>(&channel)), 0);
      lull_channel_free(lull_channel_new(1, 1));
    }
  });
  for (int i = 0; i < count; ++i) {
    lull_channel *channel = nullptr;
    EXPECT_EQ(lull_shared_channel_recv(made, static_cast<void *>(&channel)), 0);
    lull_channel_free(channel);
  }
  maker.join();
  lull_shared_channel_free(made);
}

/// Gives the task one turn, on a thread that then ends.
void abandon_on_a_thread(lull_fn task) {
  std::thread([task] {
    lull_task_drop(lull_spawn(task, nullptr));
    lull_loop_step();
  }).join();
}

TEST_F(Threads, ParkWaitEndsWithItsThread) {
  static lull_waker *waker;
  abandon_on_a_thread([](void *) -> void * {
    lull_park_with([](lull_waker *own, void *) { waker = own; }, nullptr);
    return nullptr;
  });
  EXPECT_FALSE(lull_waker_wake(waker));
  lull_waker_drop(std::exchange(waker, nullptr));
}

TEST_F(Threads, SharedChannelWaitEndsWithItsThread) {
  static lull_shared_channel *channel;
  channel = lull_shared_channel_new(sizeof(int), 0);
  abandon_on_a_thread([](void *) -> void * {
    int item = 0;
    int status = lull_shared_channel_recv(channel, &item);
    ADD_FAILURE() << "resumed with " << status;
    return nullptr;
  });
  int item = 1;
  EXPECT_EQ(lull_shared_channel_try_send(channel, &item), -EAGAIN);
  lull_shared_channel_free(channel);
}

TEST_F(Threads, SharedChannelIsFreedBeforeItsWokenWaiterReturns) {
  lull_shared_channel *channel = lull_shared_channel_new(sizeof(int), 0);
  Started call([&] {
    int item = 0;
    return lull_shared_channel_recv(channel, &item);
  });
  lull_shared_channel_close(channel);
  lull_shared_channel_free(channel);
  EXPECT_EQ(call.finish(), -EPIPE);
}

TEST_F(Threads, SharedChannelIsFreedWhileASenderYieldsForItsBudget) {
  lull_shared_channel *channel = lull_shared_channel_new(0, 100000);
  Call call([&] {
    int status = 0;
    while (status == 0)
      status = lull_shared_channel_send(channel, nullptr);
    return status;
  });
  lull_loop_step();
  lull_shared_channel_free(channel);
  EXPECT_EQ(call.finish(), -EPIPE);
}

TEST_F(Threads, ThreadEndsAfterItsStartedBlockingCallAndWithoutItsQueuedOne) {
  static std::atomic<int> started, ended;
  started = ended = 0;
  unsigned limit = lull_set_blocking_limit(1);
  std::thread([] {
    auto caller = [](void *) -> void * {
      auto call = [](void *local) -> void * {
        ++started;
        usleep(20000);
        ended += ++*static_cast<int *>(local);
        return nullptr;
      };
      int local = 0;
      lull_spawn_blocking(call, &local, nullptr);
      return nullptr;
    };
    for (int i = 0; i < 50; ++i)
      lull_task_drop(lull_spawn(caller, nullptr));
    lull_loop_step();
    wait_until(started, 1);
  }).join();
  EXPECT_EQ(ended, started);
  EXPECT_LT(started, 50);
  lull_set_blocking_limit(limit);
}

// The leak checker holds the job to account.
TEST_F(Threads, NameLookUpEndsWithItsThread) {
  abandon_on_a_thread([](void *) -> void * {
    lull_address address;
    EXPECT_GT(lull_resolve("localhost", 80, &address, 1, lull_wait_never()), 0);
    return nullptr;
  });
}

} // namespace
