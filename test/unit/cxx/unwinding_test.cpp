// Waits in destructors: they are shielded exactly while an exception unwinds their own task.
#include "support.hpp"

using Unwinding = CxxTest;

namespace {

/// Makes each kind of wait, and lets the clock show that none was cut short.
void wait_in_every_way(std::string &log) {
  auto start = lull::Clock::now();
  lull::Channel<Item> channel(0);
  lull::Future<> future;
  lull::Park park;
  lull::Semaphore semaphore(0);
  lull::TaskGroup group;
  group.spawn([&, waker = park.waker()] {
    lull::sleep(2s), future.complete();
    lull::sleep(1s), waker.wake();
    lull::sleep(1s), semaphore.release();
    lull::sleep(1s), channel.send(Item(1));
    lull::sleep(1s);
  });
  lull::yield();
  lull::sleep(1s);
  future.wait();
  park.wait();
  semaphore.acquire();
  log += std::to_string(*channel.recv()->value);
  group.wait();
  lull::timeout(1s, wait_forever);
  lull::spawn([] { lull::sleep(1s); }).join();
  log += " after " + std::to_string((lull::Clock::now() - start) / 1s);
}

} // namespace

TASK_TEST(Unwinding, WaitsAreShieldedWheneverTheCancelComes) {
  for (auto delay = 500ms; delay < 9s; delay += 1s) {
    std::string log;
    auto task = lull::spawn([&] {
      std::string first = outcome([&] {
        AtExit cleanup{[&] { wait_in_every_way(log); }};
        lull::sleep(1s);
        fail("failed");
      });
      return first + ", " + outcome(wait_forever);
    });
    lull::sleep(delay);
    task.cancel();
    EXPECT_EQ(task.join(), delay < 1s ? "cancelled, cancelled" : "failed, cancelled");
    EXPECT_EQ(log, "1 after 8");
  }
}

TASK_TEST(Unwinding, AnotherTaskIsNotShieldedMeanwhile) {
  auto unwinding = lull::spawn([] {
    AtExit cleanup{[] { lull::sleep(1h); }};
    fail("failed");
  });
  EXPECT_FALSE(lull::timeout(1s, wait_forever));
  EXPECT_EQ(joined(unwinding), "failed");
}

TASK_TEST(Unwinding, AHandlerNeedsAShield) {
  auto task = lull::spawn([] {
    try {
      wait_forever();
    } catch (const lull::Cancelled &) {
      EXPECT_EQ(outcome([] { lull::sleep(1s); }), "cancelled");
      lull::Shield shield;
      EXPECT_EQ(outcome([] { lull::sleep(1s); }), "returned");
      EXPECT_TRUE(lull::cancelled());
      throw;
    }
  });
  lull::yield();
  task.cancel();
  EXPECT_EQ(joined(task), "cancelled");
}

TASK_TEST(Unwinding, HandlesAndGroupsCancelAndAwaitTheirTasks) {
  std::string log;
  auto parent = lull::spawn([&] {
    Item local(7);
    auto child = [&] {
      AtExit cleanup{[&] { lull::sleep(1s), log += std::to_string(*local.value); }};
      wait_forever();
    };
    std::vector<lull::Task<>> tasks;
    tasks.push_back(lull::spawn(child));
    tasks.push_back(lull::spawn([] { outcome(wait_forever), fail("task"); }));
    lull::TaskGroup group;
    group.spawn(child);
    group.spawn([] { outcome(wait_forever), fail("child"); });
    tasks[0].join();
  });
  lull::sleep(1s);
  parent.cancel();
  EXPECT_EQ(joined(parent), "cancelled");
  EXPECT_EQ(log, "77");
  EXPECT_EQ(take_reports(), "child;task;");
}

TASK_TEST(Unwinding, AGroupInADestructorRunsItsChildren) {
  bool ran = false;
  EXPECT_EQ(outcome([&] {
              AtExit cleanup{
                  [&] { lull::TaskGroup().spawn([&] { lull::sleep(1s), ran = true; }); }};
              fail("failed");
            }),
            "failed");
  EXPECT_TRUE(ran);
}

TASK_TEST(Unwinding, ATaskDoesNotAwaitItself) {
  lull::Task<> handle;
  handle = lull::spawn([&] {
    lull::Task<> own = std::move(handle);
    fail("own");
  });
  lull::yield();
  EXPECT_EQ(take_reports(), "own;");
}
