// Parks, lull_await_any, shields and groups.
#include "support.h"

#include <vector>

namespace {

using Park = LoopTest;
using AwaitAny = VirtualTimeTest;
using Shield = LoopTest;
using Group = VirtualTimeTest;

// B: the wait begins. W: wake. C: cancel. D: drop one of two wakers. R: the loop runs.
TEST_F(Park, EveryOrderOfWaitWakeCancelAndDrop) {
  in_every_order("BWCDR", [](const std::string &events) {
    lull_park *park = lull_park_new();
    lull_waker *waker = lull_park_waker(park);
    lull_waker *spare = lull_waker_clone(waker);
    lull_future begin{};
    Started call([&] {
      lull_shield_begin();
      lull_await(&begin);
      lull_shield_end();
      return lull_park_wait(park);
    });
    bool woke = false;
    for (char event : events) {
      if (event == 'B')
        lull_future_complete(&begin);
      if (event == 'B' || event == 'R')
        settle();
      if (event == 'W')
        woke = lull_waker_wake(waker);
      if (event == 'C')
        call.cancel();
      if (event == 'D')
        lull_waker_drop(spare);
    }
    EXPECT_EQ(woke, is_before(events, 'W', 'C') || is_before(events, 'W', 'B'));
    EXPECT_EQ(call.poll(), woke ? 0 : -ECANCELED);
    EXPECT_EQ(lull_waker_is_woken(waker), woke);
    EXPECT_FALSE(lull_waker_wake(waker));
    lull_waker_drop(waker);
  });
}

TEST_F(Park, DroppedParkIsNotWoken) {
  lull_park *park = lull_park_new();
  lull_waker *waker = lull_park_waker(park);
  lull_park_drop(park);
  EXPECT_FALSE(lull_waker_wake(waker));
  EXPECT_FALSE(lull_waker_is_woken(waker));
  lull_waker_drop(waker);
}

TEST_F(Park, WakerMadeDuringTheWaitWorks) {
  lull_park *park = lull_park_new();
  Started call([&] { return lull_park_wait(park); });
  lull_waker_drop(lull_park_waker(park));
  lull_waker *waker = lull_park_waker(park);
  EXPECT_TRUE(lull_waker_wake(waker));
  lull_waker_drop(waker);
  EXPECT_EQ(call.poll(), 0);
}

// F: complete the future. P: wake the park. T: the task ends. C: cancel.
TEST_F(AwaitAny, FirstEventDecides) {
  in_every_order("FPTC", [](const std::string &events) {
    lull_future future{};
    lull_future end{};
    lull_park *park = lull_park_new();
    lull_waker *waker = lull_park_waker(park);
    Started other([&] { return lull_await(&end); });
    const lull_wait waits[] = {lull_wait_future(&future),
                               lull_wait_park(park),
                               lull_wait_task(other.task),
                               lull_deadline_after(hour),
                               {}};
    Started call([&] { return lull_await_any(waits, 5); });
    for (char event : events) {
      if (event == 'F')
        lull_future_complete(&future);
      if (event == 'P')
        EXPECT_EQ(lull_waker_wake(waker), events[0] == 'P');
      if (event == 'T') {
        lull_future_complete(&end);
        settle();
      }
      if (event == 'C')
        call.cancel();
    }
    EXPECT_EQ(call.poll(), events[0] == 'C' ? -ECANCELED : int(std::string("FPT").find(events[0])));
    lull_park_drop(park);
    lull_waker_drop(waker);
  });
}

TEST_F(AwaitAny, ParkRefusesWakesAfterAnotherWaitWonInline) {
  lull_park *park = lull_park_new();
  lull_waker *waker = lull_park_waker(park);
  EXPECT_EQ(Call([&] { return await_either(lull_wait_park(park), lull_deadline_after(0)); }).poll(),
            1);
  EXPECT_FALSE(lull_waker_wake(waker));
  lull_waker_drop(waker);
  lull_park_drop(park);
}

TEST_F(AwaitAny, WinningParkIsNotConsumed) {
  lull_park *park = lull_park_new();
  lull_waker *waker = lull_park_waker(park);
  Started twice([&] { return await_either(lull_wait_park(park), lull_wait_park(park)); });
  EXPECT_TRUE(lull_waker_wake(waker));
  lull_waker_drop(waker);
  EXPECT_EQ(twice.poll(), 0);
  EXPECT_EQ(Call([&] { return lull_park_wait(park); }).poll(), 0);
}

TEST_F(AwaitAny, LowestOfTheSatisfiedWaitsWinsEvenWhenCancelled) {
  lull_future done{};
  lull_future_complete(&done);
  Call call([&] {
    lull_cancel(call.task);
    const lull_wait waits[] = {{}, lull_wait_future(&done), lull_deadline_after(-1)};
    return lull_await_any(waits, 3);
  });
  EXPECT_EQ(call.poll(), 1);
}

TEST_F(AwaitAny, FuturesMayBeFreedOnceTheWaitIsDecided) {
  auto *futures = new lull_future[2]();
  Started call(
      [&] { return await_either(lull_wait_future(futures), lull_wait_future(futures + 1)); });
  lull_future_complete(futures + 1);
  delete[] futures;
  EXPECT_EQ(call.poll(), 1);
}

TEST_F(AwaitAny, TakesThousandsOfWaits) {
  std::vector<lull_future> futures(40'000);
  std::vector<lull_wait> waits(futures.size());
  std::transform(futures.begin(), futures.end(), waits.begin(),
                 [](lull_future &future) { return lull_wait_future(&future); });
  Started call([&] { return lull_await_any(waits.data(), waits.size()); });
  lull_future_complete(&futures.back());
  EXPECT_EQ(call.poll(), 39'999);
}

TEST_F(Shield, CancelStaysPendingUntilTheOutermostEnds) {
  lull_future inner{};
  lull_future never{};
  int shielded = pending;
  Started call([&] {
    lull_shield_begin();
    lull_shield_begin();
    lull_shield_end();
    shielded = lull_await(&inner);
    lull_shield_end();
    return lull_await(&never);
  });
  call.cancel();
  EXPECT_EQ(call.poll(), pending);
  lull_future_complete(&inner);
  EXPECT_EQ(call.poll(), -ECANCELED);
  EXPECT_EQ(shielded, 0);
}

/// Sleeps for `*hours`, and takes one more to clean up. Leaves its sleep's status there.
void *child(void *hours) {
  int &slot = *static_cast<int *>(hours);
  int status = lull_sleep(slot * hour);
  lull_shield_begin();
  lull_sleep(hour);
  lull_shield_end();
  slot = status;
  return hours;
}

struct Children {
  int hours[3] = {30, 10, 20};
  const lull_fn fns[3] = {child, child, child};
  void *const args[3] = {hours, hours + 1, hours + 2};
  void *results[3] = {};

  void expect(int first, int second, int third) const {
    EXPECT_EQ(std::vector(hours, hours + 3), std::vector({first, second, third}));
    EXPECT_TRUE(std::equal(args, args + 3, results));
  }
};

TEST_F(Group, WaitsForChildrenAddedMeanwhile) {
  lull_group group{};
  int hours[] = {1, 2};
  lull_group_spawn(&group, child, hours);
  Started call([&] { return lull_group_wait(&group); });
  lull_group_spawn(&group, child, hours + 1);
  EXPECT_EQ(lull_group_size(&group), 2U);
  EXPECT_EQ(call.finish(), 0);
  EXPECT_EQ(hours[1], 0);
  EXPECT_EQ(lull_group_size(&group), 0U);
}

TEST_F(Group, CancelReachesPresentAndLaterChildren) {
  lull_group group{};
  int running = 5;
  int late = 5;
  lull_group_spawn(&group, child, &running);
  settle();
  lull_group_cancel(&group);
  lull_task *owned =
      lull_spawn_owned(child, &late, [](void *hours) { *static_cast<int *>(hours) = 77; });
  lull_group_add(&group, owned);
  EXPECT_EQ(Call([&] { return lull_group_wait(&group); }).finish(), 0);
  EXPECT_EQ(running, -ECANCELED);
  EXPECT_EQ(late, 77);
  lull_group_add(&group, owned);
  EXPECT_EQ(lull_group_size(&group), 0U);
  lull_task_drop(owned);
}

TEST_F(Group, CancelledConcurrentAwaitsItsChildren) {
  Children children;
  Started call([&] { return lull_concurrent(3, children.fns, children.args, children.results); });
  Call([] { return lull_sleep(15 * hour); }).finish();
  call.cancel();
  EXPECT_EQ(call.poll(), pending);
  EXPECT_EQ(call.finish(), -ECANCELED);
  children.expect(-ECANCELED, 0, -ECANCELED);
}

TEST_F(Group, ChildrenOfACancelledCallerNeverRun) {
  Children children;
  children.results[1] = &children;
  Call call([&] {
    lull_cancel(call.task);
    return lull_concurrent(3, children.fns, children.args, children.results);
  });
  EXPECT_EQ(call.poll(), -ECANCELED);
  EXPECT_EQ(children.hours[1], 10);
  EXPECT_EQ(children.results[1], nullptr);
}

TEST_F(Group, NoChildren) {
  EXPECT_EQ(Call([] { return lull_concurrent(0, nullptr, nullptr, nullptr); }).poll(), 0);
  EXPECT_EQ(Call([] { return lull_race(0, nullptr, nullptr, nullptr); }).poll(), -EINVAL);
}

TEST_F(Group, RaceCancelsAndAwaitsTheLosers) {
  Children children;
  int64_t began = lull_now();
  EXPECT_EQ(
      Call([&] { return lull_race(3, children.fns, children.args, children.results); }).finish(),
      1);
  EXPECT_EQ(lull_now() - began, 12 * hour);
  children.expect(-ECANCELED, 0, -ECANCELED);
}

TEST_F(Group, CancelledRaceHasNoWinner) {
  Children children;
  Started call([&] { return lull_race(3, children.fns, children.args, children.results); });
  call.cancel();
  EXPECT_EQ(call.finish(), -ECANCELED);
  children.expect(-ECANCELED, -ECANCELED, -ECANCELED);
}

TEST_F(Group, TimeoutAlwaysAwaitsItsChild) {
  struct Case {
    int64_t limit;
    bool cancel;
    int status;
    int child_status;
  };
  for (Case expected :
       {Case{9 * hour, false, 0, 0}, Case{2 * hour, false, -ETIMEDOUT, -ECANCELED},
        Case{9 * hour, true, -ECANCELED, -ECANCELED}, Case{0, false, -ETIMEDOUT, 5}}) {
    int hours = 5;
    void *result = &result;
    Started call([&] { return lull_timeout(expected.limit, child, &hours, &result); });
    if (expected.cancel)
      call.cancel();
    EXPECT_EQ(call.finish(), expected.status);
    EXPECT_EQ(hours, expected.child_status);
    EXPECT_EQ(result, expected.limit ? &hours : nullptr);
  }
}

} // namespace
