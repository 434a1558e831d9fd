// Waits on raw descriptors and signals, and a host's view of the loop.
#include "support.h"

#include <csignal>
#include <deque>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <thread>

namespace {

using Descriptor = LoopTest;
using Signal = LoopTest;
using Embedding = LoopTest;

auto reading(int fd) {
  return [fd] { return await_either(lull_wait_read(fd)); };
}

auto writing(int fd) {
  return [fd] { return await_either(lull_wait_write(fd)); };
}

TEST_F(Descriptor, ManyWaitersInBothDirections) {
  Pair pair;
  pair.fill();
  Started first(reading(pair.near));
  Started writer(writing(pair.near));
  Started second(reading(pair.near));
  pair.send_byte();
  EXPECT_EQ(first.poll(), 0);
  EXPECT_EQ(second.poll(), 0);
  EXPECT_EQ(writer.poll(), pending);
  pair.drain();
  EXPECT_EQ(writer.poll(), 0);
}

TEST_F(Descriptor, HangUpErrorAndRegularFileAreReady) {
  int fds[2];
  ASSERT_EQ(pipe2(fds, O_NONBLOCK), 0);
  Started reader(reading(fds[0]));
  close(fds[1]);
  EXPECT_EQ(reader.poll(), 0);
  close(fds[0]);

  Pair pair;
  pair.fill();
  Started writer(writing(pair.near));
  close(std::exchange(pair.far, -1));
  EXPECT_EQ(writer.poll(), 0);

  FILE *file = tmpfile();
  EXPECT_EQ(Call(reading(fileno(file))).poll(), 0);
  EXPECT_EQ(Call(writing(fileno(file))).poll(), 0);
  fclose(file);
}

TEST_F(Descriptor, BadOnesFailWhereverTheyStand) {
  for (int fd : {-1, INT_MIN, INT_MAX, 999}) {
    EXPECT_EQ(Call([&] { return await_either(lull_deadline_after(0), lull_wait_read(fd)); }).poll(),
              -EBADF);
    EXPECT_EQ(lull_close(fd), -EBADF);
  }
}

// D: data comes and the loop sees it, but the waiter has not resumed. X: lull_close. C: cancel.
TEST_F(Descriptor, EveryOrderOfReadyCloseAndCancel) {
  in_every_order("DXC", [](const std::string &events) {
    Pair pair;
    int fd = dup(pair.near);
    Started waiter(reading(fd));
    auto play = [&](char event) {
      if (event == 'C')
        waiter.cancel();
      // The number is in use again at once.
      if (event == 'X' && (lull_close(fd) != 0 || dup(pair.near) != fd))
        ADD_FAILURE();
    };
    for (char event : events.substr(0, events.find('D')))
      play(event);
    pair.send_byte();
    // This task is queued ahead of the poll, so it runs before the waiter.
    Call rest([&] {
      for (char event : events.substr(events.find('D')))
        play(event);
      return 0;
    });
    EXPECT_EQ(waiter.poll(), events[0] == 'C' ? -ECANCELED : -EBADF);
    close(fd);
  });
}

TEST_F(Descriptor, ReusedNumberFollowsTheNewFile) {
  for (bool keeps_duplicate : {false, true}) {
    Pair old;
    Pair fresh;
    int fd = old.near;
    EXPECT_EQ(Call(reading(fd)).poll(), pending);
    old.near = keeps_duplicate ? dup(fd) : -1;
    ASSERT_EQ(dup2(fresh.near, fd), fd);
    Started waiter(reading(fd));
    if (keeps_duplicate)
      old.send_byte();
    EXPECT_EQ(waiter.poll(), pending);
    fresh.send_byte();
    EXPECT_EQ(waiter.poll(), 0);
    close(fd);
  }
}

TEST_F(Descriptor, SameFileComesBackToItsNumber) {
  Pair pair;
  Pair other;
  int fd = dup(pair.near);
  for (int file : {pair.near, other.near, pair.near}) {
    ASSERT_EQ(dup2(file, fd), fd);
    EXPECT_EQ(Call(reading(fd)).poll(), pending);
  }
  Started waiter(reading(fd));
  pair.send_byte();
  EXPECT_EQ(waiter.poll(), 0);
  close(fd);
}

TEST_F(Descriptor, AllThatAreReadyJoinOneRoundBehindTheTimers) {
  Pair pair;
  std::deque<Call> waiters;
  std::vector<int> fds(600);
  int served = 0;
  for (int &fd : fds) {
    fd = dup(pair.near);
    waiters.emplace_back([&] { return served += await_either(lull_wait_read(fd)) == 0; });
  }
  settle();
  lull_wait deadline = lull_deadline_after(ms);
  Call timer([&] { return await_either(deadline) + served; });
  lull_loop_step();
  pair.send_byte();
  while (!lull_expired(deadline))
    usleep(500);
  lull_loop_step();
  EXPECT_EQ(served, 600);
  EXPECT_EQ(timer.status, 0);
  for (int fd : fds)
    close(fd);
}

TEST_F(Descriptor, ReadyOneBeatsALaterDeadlineThatIsAlsoDue) {
  Pair pair;
  Call call([&] { return await_either(lull_wait_read(pair.near), lull_deadline_after(20 * ms)); });
  Call stall([&] {
    pair.send_byte();
    return usleep(20'000);
  });
  EXPECT_EQ(call.finish(), 0);
}

TEST_F(Descriptor, InterruptionsNeverShow) {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  itimerval often{{0, 300}, {0, 300}};
  setitimer(ITIMER_REAL, &often, nullptr);
  Pair pair;
  lull_wait deadline = lull_deadline_after(10 * ms);
  EXPECT_EQ(Call([&] { return await_either(lull_wait_read(pair.near), deadline); }).finish(), 1);
  EXPECT_TRUE(lull_expired(deadline));
  int64_t began = lull_now();
  EXPECT_EQ(Call([] { return lull_sleep(5 * ms); }).finish(), 0);
  EXPECT_GE(lull_now() - began, 5 * ms);
  often = {};
  setitimer(ITIMER_REAL, &often, nullptr);
}

lull_signal *subscribe(int number) {
  lull_signal *subscription = nullptr;
  EXPECT_EQ(lull_signal_open(&subscription, number), 0);
  return subscription;
}

TEST_F(Signal, EachSubscriptionSeesItsOwnSignal) {
  lull_signal *first = subscribe(SIGUSR1);
  lull_signal *second = subscribe(SIGUSR1);
  lull_signal *other = subscribe(SIGUSR2);
  Started taker([&] { return lull_signal_wait(first); });
  Started watcher([&] { return await_either(lull_wait_signal(second)); });
  Started bystander([&] { return lull_signal_wait(other); });
  std::thread([] {
    raise(SIGUSR1);
    raise(SIGUSR1);
  }).join();
  EXPECT_EQ(taker.poll(), 0);
  EXPECT_EQ(watcher.poll(), 0);
  EXPECT_FALSE(lull_signal_take(first));
  EXPECT_TRUE(lull_signal_take(second));
  EXPECT_FALSE(lull_signal_take(second));
  for (lull_signal *subscription : {first, second, other})
    lull_signal_close(subscription);
  EXPECT_EQ(bystander.poll(), -EBADF);
}

TEST_F(Signal, LastCloseRestoresTheOldAction) {
  signal(SIGUSR1, SIG_IGN);
  lull_signal *first = subscribe(SIGUSR1);
  lull_signal *second = subscribe(SIGUSR1);
  lull_signal_close(first);
  raise(SIGUSR1);
  EXPECT_TRUE(lull_signal_take(second));
  lull_signal_close(second);
  EXPECT_EQ(signal(SIGUSR1, SIG_DFL), SIG_IGN);
}

TEST_F(Signal, UncatchableOnesAreRefused) {
  for (int number : {SIGKILL, 0, -1, 1000}) {
    lull_signal *subscription = nullptr;
    EXPECT_EQ(lull_signal_open(&subscription, number), -EINVAL);
  }
}

TEST_F(Embedding, StepRunsOneRound) {
  int turns = 0;
  Call call([&] {
    while (++turns < 3)
      lull_yield();
    return 0;
  });
  for (int step = 1; step <= 3; ++step) {
    EXPECT_EQ(lull_loop_timeout(), 0);
    EXPECT_EQ(lull_loop_step(), step < 3);
    EXPECT_EQ(turns, step);
  }
  EXPECT_EQ(lull_loop_timeout(), -1);
}

TEST_F(Embedding, TimeoutFollowsTheNextDeadline) {
  Started call([] { return lull_sleep(hour); });
  EXPECT_GT(lull_loop_timeout(), hour / 2);
  EXPECT_LE(lull_loop_timeout(), hour);
}

TEST_F(Embedding, DescriptorShowsEachWakeFromAnotherThread) {
  // A thread of its own, since a loop stays embedded.
  std::thread([] {
    pollfd request{lull_loop_fd(), POLLIN, 0};
    for (int i = 0; i < 3; ++i) {
      lull_park *park = lull_park_new();
      lull_waker *waker = lull_park_waker(park);
      Started call([&] { return lull_park_wait(park); });
      EXPECT_EQ(poll(&request, 1, 0), 0);
      std::thread(lull_waker_wake, waker).join();
      EXPECT_EQ(poll(&request, 1, 0), 1);
      EXPECT_FALSE(lull_loop_step());
      lull_waker_drop(waker);
    }
  }).join();
}

} // namespace
