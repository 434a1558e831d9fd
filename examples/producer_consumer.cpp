// A bounded queue made of nothing but parks and wakers, with a producer and a consumer on it.
// lull::Channel is the ready-made form; this shows how to build a wait of one's own.
#include <lull/lull.hpp>

#include <cstdio>
#include <deque>
#include <optional>

namespace {

/// Tasks that wait for a change, oldest first.
class Waiters {
public:
  void wait() {
    lull::Park park;
    wakers.push_back(park.waker());
    park.wait();
  }

  /// A cancelled waiter refuses the wake, which then goes to the next.
  void wake_one() {
    for (bool woken = false; !woken && !wakers.empty(); wakers.pop_front())
      woken = wakers.front().wake();
  }

  void wake_all() {
    while (!wakers.empty())
      wake_one();
  }

private:
  std::deque<lull::Waker> wakers;
};

class Queue {
public:
  explicit Queue(size_t capacity) : capacity(capacity) {}

  void push(int item) {
    while (items.size() == capacity) {
      std::puts("the queue is full, so the producer parks");
      producers.wait();
    }
    items.push_back(item);
    consumers.wake_one();
  }

  std::optional<int> pop() {
    while (items.empty()) {
      if (closed)
        return std::nullopt;
      std::puts("the queue is empty, so the consumer parks");
      consumers.wait();
    }
    int item = items.front();
    items.pop_front();
    producers.wake_one();
    return item;
  }

  void close() {
    closed = true;
    consumers.wake_all();
  }

private:
  size_t capacity;
  std::deque<int> items;
  bool closed = false;
  Waiters producers, consumers;
};

void produce(Queue &queue) {
  for (int item = 1; item <= 3; ++item) {
    queue.push(item);
    std::printf("produced %d\n", item);
  }
  queue.close();
}

int consume(Queue &queue) {
  int sum = 0;
  while (std::optional<int> item = queue.pop()) {
    std::printf("consumed %d\n", *item);
    sum += *item;
  }
  return sum;
}

} // namespace

int main() {
  Queue queue(2);
  auto [sum, _] = lull::concurrent([&] { return consume(queue); }, [&] { produce(queue); });
  std::printf("the sum is %d\n", sum);
}
