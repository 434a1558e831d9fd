// Tasks, groups, races and timeouts.
#include "support.hpp"

#include <array>
#include <cmath>
#include <thread>

using Task = CxxTest;
using Group = CxxTest;
using Time = CxxTest;

TEST_F(Task, RunGivesTheValueOrTheException) {
  EXPECT_EQ(*lull::run([] { return lull::yield(), Item(7); }).value, 7);
  EXPECT_EQ(outcome([] { lull::run([] { lull::yield(), fail("late"); }); }), "late");
}

TASK_TEST(Task, CarriesCallablesAndValuesOfAnyShape) {
  struct alignas(128) Wide {
    std::array<int, 9000> numbers;
  };
  EXPECT_EQ(lull::spawn([half = 0.5F] { return lull::yield(), half; }).join(), 0.5F);
  EXPECT_EQ(*lull::spawn([item = Item(1)]() mutable { return std::move(item); }).join().value, 1);
  auto wide = lull::spawn([held = Wide{{4}}] {
    lull::yield();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(&held) % alignof(Wide), 0U);
    return held;
  });
  EXPECT_EQ(wide.join().numbers[0], 4);
  EXPECT_EQ(lull::spawn(std::function([] { return lull::yield(), 5; })).join(), 5);
}

TASK_TEST(Task, OwnsItsArguments) {
  struct Adder {
    int add(Item item) const { return lull::yield(), base + *item.value; }
    int base;
  };
  EXPECT_EQ(lull::spawn(&Adder::add, Adder{1}, Item(2)).join(), 3);
  int target = 0;
  lull::spawn(+[](int &place) { lull::yield(), place = 9; }, std::ref(target)).join();
  EXPECT_EQ(target, 9);
}

TASK_TEST(Task, ASmallOneTakesNoMemoryButItsOwn) {
  size_t before = lull_read_counters().frame_bytes;
  auto task = lull::spawn([number = 3L] { return number; });
  EXPECT_EQ(lull_read_counters().frame_bytes, before);
  EXPECT_EQ(task.join(), 3);
}

TASK_TEST(Task, JoinThrowsOnceAndEmptiesTheHandle) {
  auto task = lull::spawn([] { lull::yield(), fail("mine"); });
  task.wait();
  EXPECT_EQ(joined(task), "mine");
  EXPECT_FALSE(task.joinable());
  task.cancel();
  EXPECT_EQ(joined(task), message(EINVAL));
}

TASK_TEST(Task, OnlyOneOfTwoJoinersGetsTheValue) {
  auto task = lull::spawn([] { return lull::sleep(1s), Item(1); });
  auto [first, second] =
      lull::concurrent([&] { return joined(task); }, [&] { return joined(task); });
  EXPECT_EQ(first, "returned");
  EXPECT_EQ(second, message(EINVAL));
}

TASK_TEST(Task, CancelledBeforeItsFirstTurnNeverRuns) {
  auto task = lull::spawn([item = Item(1)] { return fail("ran"), 0; });
  task.cancel();
  EXPECT_EQ(joined(task), "cancelled");
  EXPECT_EQ(Item::alive, 0);
}

TASK_TEST(Task, OneThatCatchesItsCancelKeepsItsValue) {
  auto task = lull::spawn([] { return outcome(wait_forever) + outcome(lull::yield); });
  lull::yield();
  task.cancel();
  EXPECT_EQ(task.join(), "cancelledcancelled");
}

TASK_TEST(Task, ACancelledJoinerKeepsTheHandle) {
  auto slow = lull::spawn([] { return lull::sleep(1h), 1; });
  EXPECT_FALSE(lull::timeout(1s, [&] { return slow.join(); }));
  EXPECT_EQ(slow.join(), 1);
}

TASK_TEST(Task, WhatNobodyJoinsIsReportedOrDestroyed) {
  for (bool finishes_first : {false, true}) {
    {
      auto thrower = lull::spawn([] { fail("lost"); });
      auto giver = lull::spawn([] { return Item(1); });
      auto stray = lull::spawn([] { throw lull::Cancelled(); });
      auto cancelled = lull::spawn([] { return wait_forever(), Item(2); });
      cancelled.cancel();
      if (finishes_first)
        lull::yield();
    }
    lull::yield();
    EXPECT_EQ(take_reports(), finishes_first ? "cancelled;lost;" : "lost;cancelled;");
    EXPECT_EQ(Item::alive, 0);
  }
}

TEST_F(Task, TheDefaultReportIsALine) {
  lull::set_unhandled_handler(nullptr);
  testing::internal::CaptureStderr();
  lull::run([] { lull::spawn([] { fail("100%s lost"); }).detach(); });
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "lull: unhandled exception in a task: 100%s lost\n");
}

TASK_TEST(Task, ABlockingCallGivesItsValueOrException) {
  EXPECT_NE(lull::spawn_blocking(std::this_thread::get_id), std::this_thread::get_id());
  EXPECT_EQ(*lull::spawn_blocking([] { return Item(3); }).value, 3);
  EXPECT_EQ(outcome([] { lull::spawn_blocking([] { fail("on the pool"); }); }), "on the pool");
}

TASK_TEST(Group, ChildrenAndTheirChildrenEndBeforeTheScope) {
  std::string log;
  {
    lull::TaskGroup group;
    group.spawn([&, item = Item(1)] {
      group.spawn([&](const char *text) { lull::sleep(1s), log += text; }, "b");
      log += "a";
      return Item(2);
    });
    EXPECT_EQ(group.size(), 1U);
  }
  EXPECT_EQ(log, "ab");
  EXPECT_EQ(Item::alive, 0);
}

TASK_TEST(Group, TheFirstExceptionCancelsTheRestAndLaterOnesAreReported) {
  EXPECT_EQ(outcome([] {
              lull::TaskGroup group;
              group.spawn([] { outcome(wait_forever), fail("second"); });
              group.spawn(wait_forever);
              group.spawn([] { fail("first"); });
              group.spawn([item = Item(1)] { fail("never runs"); });
            }),
            "first");
  EXPECT_EQ(take_reports(), "second;");
}

TASK_TEST(Group, ACancelIsNoErrorOfTheGroups) {
  lull::TaskGroup group;
  group.spawn(wait_forever);
  lull::yield();
  group.cancel();
  EXPECT_EQ(outcome([&] { group.wait(); }), "returned");
}

TASK_TEST(Group, ConcurrentKeepsInputOrder) {
  auto start = lull::Clock::now();
  auto [slow, none, fast] = lull::concurrent([] { return lull::sleep(2s), Item(1); }, lull::yield,
                                             [] { return lull::sleep(1s), 2; });
  EXPECT_EQ(*slow.value, 1);
  EXPECT_EQ(fast, 2);
  EXPECT_EQ(lull::Clock::now() - start, 2s);

  std::vector<std::function<int()>> jobs;
  EXPECT_TRUE(lull::concurrent(jobs).empty());
  for (int number : {3, 1, 2})
    jobs.emplace_back([number] { return lull::sleep(number * 1s), number; });
  EXPECT_EQ(lull::concurrent(jobs), (std::vector{3, 1, 2}));
  EXPECT_EQ(outcome([] { return lull::concurrent(wait_forever, [] { fail("one"); }); }), "one");
}

TASK_TEST(Group, ARaceAwaitsItsLosers) {
  auto won = lull::race([] { return outcome(wait_forever), Item(1); },
                        [] { return lull::sleep(1s), Item(2); },
                        [] { outcome(wait_forever), fail("loser"); });
  EXPECT_EQ(*std::get<1>(won).value, 2);
  EXPECT_EQ(Item::alive, 1);
  EXPECT_EQ(take_reports(), "loser;");
  EXPECT_EQ(outcome([] { return lull::race(wait_forever, [] { fail("winner"); }); }), "winner");
}

TASK_TEST(Group, ATimeoutLosesNoValue) {
  EXPECT_EQ(lull::timeout(2s, [] { return lull::sleep(1s), 1; }), 1);
  EXPECT_TRUE(lull::timeout(1s, lull::yield));
  EXPECT_FALSE(lull::timeout(1s, wait_forever));
  EXPECT_FALSE(lull::timeout(0s, [] { fail("ran"); }));
  EXPECT_EQ(lull::timeout(1s, [] { return outcome(wait_forever); }), "cancelled");
  EXPECT_EQ(outcome([] { return lull::timeout(1s, [] { fail("early"); }); }), "early");
}

TASK_TEST(Group, ACancelPassesThroughEachKindOfScope) {
  auto task = lull::spawn([] {
    lull::concurrent([] { lull::race(wait_forever, [] { lull::timeout(1h, wait_forever); }); });
    fail("went on");
  });
  lull::sleep(1s);
  task.cancel();
  EXPECT_EQ(joined(task), "cancelled");
}

TEST_F(Time, DurationsRoundUpAndSaturate) {
  using lull::detail::nanoseconds;
  using Seconds = std::chrono::duration<double>;
  EXPECT_EQ(nanoseconds(1.5ms), 1'500'000);
  EXPECT_EQ(nanoseconds(std::chrono::duration<int, std::pico>(1)), 1);
  EXPECT_EQ(nanoseconds(std::chrono::hours::max()), INT64_MAX);
  EXPECT_EQ(nanoseconds(std::chrono::hours::min()), INT64_MIN);
  EXPECT_EQ(nanoseconds(std::chrono::duration<uint64_t, std::nano>::max()), INT64_MAX);
  EXPECT_EQ(nanoseconds(Seconds(INFINITY)), INT64_MAX);
  EXPECT_EQ(nanoseconds(Seconds(NAN)), 0);
}

TASK_TEST(Time, APointMayBeOnAnyClock) {
  auto start = lull::Clock::now();
  lull::sleep_until(start + 1h);
  EXPECT_EQ(lull::Clock::now() - start, 1h);
  lull::sleep_until(std::chrono::system_clock::now() + 1h + 30min);
  EXPECT_EQ(std::chrono::floor<std::chrono::hours>(lull::Clock::now() - start), 2h);
  EXPECT_FALSE(lull::Wait(std::chrono::steady_clock::time_point::max()).expired());
  EXPECT_TRUE(lull::Wait(std::chrono::steady_clock::time_point::min()).expired());
}
