// The wheel, sleeps and the virtual clock.
#include "support.h"

#include "events/events.h"
#include "time/wheel.h"

#include <map>
#include <memory>
#include <random>
#include <vector>

namespace {

using lull::rt::Waiter;
using Sleep = LoopTest;
using VirtualClock = VirtualTimeTest;

TEST(Wheel, AgreesWithASortedMap) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    auto duration = [&] { return int64_t(random() >> (63 - random() % (seed + 12))); };
    auto wheel = std::make_unique<lull::rt::Wheel>();
    std::vector<Waiter> timers(600);
    // Keyed by deadline, then by age.
    std::map<std::pair<int64_t, size_t>, Waiter *> model;
    auto now = int64_t(random() >> 8);
    for (size_t age = 0; age < timers.size(); ++age) {
      bool ties = !model.empty() && random() % 4 == 0;
      int64_t deadline = ties ? model.rbegin()->first.first : now + 1 + duration();
      timers[age].payload.number = deadline;
      wheel->insert(&timers[age]);
      model[{deadline, age}] = &timers[age];

      ASSERT_LE(wheel->next_due(), model.begin()->first.first);
      if (auto victim = model.lower_bound({now + duration(), 0});
          random() % 4 == 0 && victim != model.end()) {
        unlink(victim->second);
        model.erase(victim);
      }
      now = age + 1 == timers.size() ? INT64_MAX : now + duration() / 16;
      for (; !model.empty() && model.begin()->first.first <= now; model.erase(model.begin()))
        ASSERT_EQ(wheel->take_due(now), model.begin()->second);
      ASSERT_EQ(wheel->take_due(now), nullptr);
      ASSERT_TRUE(model.empty() || wheel->next_due() > now);
    }
  }
}

TEST_F(Sleep, IsNeverEarly) {
  for (int64_t duration : {int64_t{1}, ms / 20, ms + ms / 2}) {
    int64_t began = lull_now();
    EXPECT_EQ(Call([&] { return lull_sleep(duration); }).finish(), 0);
    EXPECT_GE(lull_now() - began, duration);
  }
}

TEST_F(Sleep, HasNoMillisecondFloor) {
  lull_set_virtual_clock(true);
  Started brief([] { return lull_sleep(1234); });
  EXPECT_EQ(lull::rt::events().time.wheel->next_due() - lull_now(), 1234);
}

TEST_F(Sleep, DurationsSaturate) {
  EXPECT_EQ(Call([] { return lull_sleep(INT64_MIN); }).poll(), 0);
  EXPECT_TRUE(lull_expired(lull_deadline_after(INT64_MIN)));
  EXPECT_FALSE(lull_expired(lull_deadline_after(INT64_MAX)));
  Started longest([] { return lull_sleep(INT64_MAX); });
  EXPECT_EQ(Call([] { return lull_sleep(ms); }).finish(), 0);
  EXPECT_EQ(longest.poll(), pending);
}

TEST_F(Sleep, TimerThatLosesIsRemovedAtOnce) {
  lull_future future{};
  Started racer([&] { return await_either(lull_wait_future(&future), lull_deadline_after(hour)); });
  Started sleeper([] { return lull_sleep(hour); });
  EXPECT_EQ(lull::rt::events().time.waiters, 2U);
  lull_future_complete(&future);
  sleeper.cancel();
  EXPECT_EQ(lull::rt::events().time.waiters, 0U);
}

TEST_F(Sleep, LeavesErrnoAlone) {
  Call call([] {
    errno = EDOM;
    lull_sleep(ms);
    return errno;
  });
  EXPECT_EQ(call.finish(), EDOM);
}

TEST_F(VirtualClock, JumpsExactlyToEachDeadline) {
  int64_t began = lull_now();
  Call late([&] { return lull_sleep_until(began + 1000 * hour + 1); });
  EXPECT_EQ(Call([] { return lull_sleep(hour); }).finish(), 0);
  EXPECT_EQ(lull_now() - began, hour);
  EXPECT_EQ(late.finish(), 0);
  EXPECT_EQ(lull_now() - began, 1000 * hour + 1);
  lull_set_virtual_clock(false);
  EXPECT_GT(lull_now() - began, 1000 * hour);
}

TEST_F(VirtualClock, StandsStillWhileThereIsOtherWork) {
  int64_t began = lull_now();
  Started sleeper([] { return lull_sleep(1); });
  Pair pair;
  Started reader([&] { return await_either(lull_wait_read(pair.near)); });
  pair.send_byte();
  EXPECT_EQ(reader.finish(), 0);
  auto block = [](void *) -> void * { return usleep(5000), nullptr; };
  EXPECT_EQ(Call([&] { return lull_spawn_blocking(block, nullptr, nullptr); }).finish(), 0);
  EXPECT_EQ(lull_now(), began);
}

TEST_F(VirtualClock, EqualDeadlinesGiveTheLowestIndex) {
  lull_wait deadline = lull_deadline_after(hour);
  EXPECT_EQ(Call([&] { return await_either(deadline, deadline); }).finish(), 0);
}

} // namespace
