// Futures, parks, locks and channels.
#include "support.hpp"

#include <thread>

using Sync = CxxTest;
using Channel = CxxTest;

static_assert(!std::is_copy_constructible_v<lull::Waker>);
static_assert(std::is_nothrow_move_constructible_v<lull::Waker>);
static_assert(std::ranges::input_range<lull::Channel<Item>>);

TASK_TEST(Sync, AFutureKeepsItsFirstValueForEveryWaiter) {
  lull::Future<Item> future;
  auto read = [&] { return *future.wait().value; };
  auto [first, second, none] = lull::concurrent(read, read, [&] {
    future.complete(Item(1));
    future.complete(Item(2));
    future.reset();
  });
  EXPECT_EQ(first + second, 2);
  EXPECT_FALSE(future.done());
  future.complete(Item(3));
  EXPECT_EQ(read(), 3);
}

TASK_TEST(Sync, OneWakeWins) {
  lull::Park park;
  lull::Waker waker = park.waker(), clone = waker.clone();
  EXPECT_TRUE(clone.wake());
  EXPECT_FALSE(waker.wake());
  EXPECT_TRUE(waker.is_woken());
  park.wait();
  EXPECT_EQ(outcome([&] { park.wait(); }), message(EINVAL));
  EXPECT_FALSE(lull::Waker().clone().wake());
}

TASK_TEST(Sync, AWakerOutlivesItsPark) {
  lull::Waker kept;
  auto keep = [&](lull::Waker waker) { kept = std::move(waker); };
  EXPECT_FALSE(lull::timeout(1s, [&] { lull::park_with(keep); }));
  EXPECT_FALSE(kept.wake());
  auto keep_and_fail = [&](lull::Waker waker) { keep(std::move(waker)), fail("refused"); };
  EXPECT_EQ(outcome([&] { lull::park_with(keep_and_fail); }), "refused");
  EXPECT_FALSE(kept.wake());
}

TASK_TEST(Sync, AnotherThreadWakes) {
  std::jthread thread;
  int written = 0;
  lull::park_with([&](lull::Waker waker) {
    thread = std::jthread([&, own = std::move(waker)] { written = 1, own.wake(); });
  });
  EXPECT_EQ(written, 1);
}

TASK_TEST(Sync, AwaitAnyTakesEveryKindOfWait) {
  lull::Future<int> future;
  lull::Park park;
  auto task = lull::spawn([&] { lull::sleep(2s), future.complete(1), lull::sleep(1s); });
  EXPECT_EQ(lull::await_any(future, task, park, 1s), 3U);
  EXPECT_EQ(lull::await_any(task, lull::Wait(), future), 2U);
  std::vector<lull::Wait> waits{1h, task};
  EXPECT_EQ(lull::await_any(waits), 1U);
  waits.clear();
  EXPECT_EQ(outcome([&] { return lull::await_any(waits); }), message(EINVAL));
}

TASK_TEST(Sync, GuardsHoldAMutexAcrossWaitsAndCancels) {
  lull::Mutex mutex, other;
  std::string log;
  auto hold = [&](char name) {
    std::lock_guard lock(mutex);
    log += name;
    lull::sleep(1s);
    log += name;
  };
  auto holder = lull::spawn(hold, 'a'), waiter = lull::spawn(hold, 'b');
  auto last = lull::spawn(hold, 'c');
  lull::yield();
  EXPECT_FALSE(mutex.try_lock());
  waiter.cancel();
  holder.cancel();
  std::scoped_lock both(other, mutex);
  EXPECT_EQ(log, "acc");
}

TASK_TEST(Sync, ASemaphoreBoundsItsHolders) {
  lull::Semaphore semaphore(2);
  auto start = lull::Clock::now();
  auto hold = [&] {
    std::lock_guard permit(semaphore);
    lull::sleep(1s);
  };
  lull::concurrent(hold, hold, hold);
  EXPECT_EQ(lull::Clock::now() - start, 2s);
  EXPECT_TRUE(semaphore.try_acquire());
  EXPECT_EQ(semaphore.permits(), 1U);
}

TASK_TEST(Channel, MovesItemsInOrder) {
  for (size_t capacity : {0U, 2U}) {
    lull::Channel<Item> channel(capacity);
    auto producer = lull::spawn([&] {
      for (int number = 1; number <= 5; ++number)
        EXPECT_TRUE(channel.send(Item(number)));
      channel.close();
    });
    int digits = 0;
    for (Item &item : channel)
      digits = digits * 10 + *item.value;
    EXPECT_EQ(digits, 12345);
  }
}

TASK_TEST(Channel, AnUnsentItemStaysTheCallers) {
  lull::Channel<Item> channel(0);
  Item item(1);
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_FALSE(channel.try_send(std::move(item)));
  EXPECT_FALSE(lull::timeout(1s, [&] { channel.send(std::move(item)); }));
  EXPECT_FALSE(channel.closed());
  lull::concurrent([&] { EXPECT_FALSE(channel.send(std::move(item))); }, [&] { channel.close(); });
  EXPECT_TRUE(channel.closed());
  EXPECT_TRUE(item.value);
  // NOLINTEND(bugprone-use-after-move)
}

TASK_TEST(Channel, AReceiverThatWasHandedItsItemKeepsItThroughACancel) {
  lull::Channel<Item> channel(0);
  auto receiver = lull::spawn([&] { return channel.recv(); });
  lull::yield();
  channel.send(Item(1));
  receiver.cancel();
  EXPECT_EQ(*receiver.join()->value, 1);
}

TASK_TEST(Channel, SendsTheValueThatTheItemHadAtTheCall) {
  struct Point {
    explicit Point(int both) : x(both), y(both), z(both) {}
    int x, y, z;
  };
  lull::Channel<Point> points(0);
  lull::Channel<std::string> texts(1);
  Point point(1);
  auto sender = lull::spawn([&] { points.send(point); });
  lull::yield();
  point = Point(2);
  EXPECT_EQ(points.recv()->z, 1);
  sender.join();
  const std::string text(100, 'x');
  texts.send(text);
  EXPECT_EQ(texts.try_recv(), text);
  EXPECT_FALSE(texts.try_recv());
}

TASK_TEST(Channel, DestroysWhatIsLeft) {
  lull::Channel<Item> local(1);
  lull::SharedChannel<Item> shared(1);
  local.send(Item(1));
  shared.send(Item(2));
  EXPECT_EQ(Item::alive, 2);
}

TASK_TEST(Channel, ItemsOutliveTheThreadThatSentThem) {
  lull::SharedChannel<Item> channel(8);
  std::jthread producer([&] {
    for (int number = 1; number <= 1000; ++number)
      channel.send(Item(number));
    channel.close();
  });
  int sum = 0;
  for (Item &item : channel) {
    sum += *item.value;
    if (*item.value == 995)
      producer.join();
  }
  EXPECT_EQ(sum, 500500);
  EXPECT_TRUE(channel.closed());
}
