// Plays seeded sequences of operations on the runtime and on a plain model of it. Each call must end
// with the same status and item, in the same order.
#include "support.h"

#include <deque>
#include <list>
#include <optional>
#include <random>
#include <vector>

namespace {

enum Kind { lock, acquire, send_item, receive_item, await_future, future_or_park, kinds };

struct Outcome {
  int id;
  int status;
  int item;
  bool operator==(const Outcome &) const = default;
  friend std::ostream &operator<<(std::ostream &out, const Outcome &outcome) {
    return out << outcome.id << ':' << outcome.status << ':' << outcome.item;
  }
};

struct Operation {
  int id;
  Kind kind;
  lull_park *park;
  lull_waker *waker;
  std::optional<Call> call;
  // The model's view.
  enum { unstarted, waiting, decided, cancelled_early } stage = unstarted;
  enum { open, woken, refused } park_state = open;
  int status = 0;
  int item = 0;
};

/// Each list is oldest first.
struct Model {
  size_t capacity;
  std::list<Operation *> ready{}, waiting{};
  std::deque<int> items{};
  std::vector<Outcome> log{};
  int permits = 0;
  bool locked = false, closed = false, complete = false;

  void decide(Operation *operation, int status) {
    waiting.remove(operation);
    if (operation->park_state == Operation::open)
      operation->park_state = Operation::refused;
    operation->stage = Operation::decided;
    operation->status = status;
    ready.push_back(operation);
  }

  Operation *wake(Kind kind, int status = 0) {
    for (Operation *operation : waiting)
      if (operation->kind == kind)
        return decide(operation, status), operation;
    return nullptr;
  }

  int try_send(int item) {
    if (closed)
      return -EPIPE;
    if (Operation *receiver = wake(receive_item))
      receiver->item = item;
    else if (items.size() < capacity)
      items.push_back(item);
    else
      return -EAGAIN;
    return 0;
  }

  int try_receive(int &item) {
    if (Operation *sender = wake(send_item))
      items.push_back(sender->id);
    if (items.empty())
      return closed ? -EPIPE : -EAGAIN;
    item = items.front();
    items.pop_front();
    return 0;
  }

  int attempt(Operation &operation) {
    switch (operation.kind) {
    case lock:
      return std::exchange(locked, true) ? -EAGAIN : 0;
    case acquire:
      return permits > 0 ? (--permits, 0) : -EAGAIN;
    case send_item:
      return try_send(operation.id);
    case receive_item:
      return try_receive(operation.item);
    default:
      bool by_park = operation.kind == future_or_park && operation.park_state == Operation::woken;
      return complete ? 0 : by_park ? 1 : -EAGAIN;
    }
  }

  void run_round() {
    for (Operation *operation : std::exchange(ready, {})) {
      if (operation->stage == Operation::cancelled_early)
        continue;
      if (operation->stage == Operation::unstarted)
        operation->status = attempt(*operation);
      if (operation->status == -EAGAIN) {
        operation->stage = Operation::waiting;
        waiting.push_back(operation);
        continue;
      }
      operation->stage = Operation::decided;
      if (operation->park_state == Operation::open)
        operation->park_state = Operation::refused;
      log.push_back({operation->id, operation->status, operation->item});
    }
  }
};

class Game {
public:
  explicit Game(unsigned seed)
      : random(seed), model{seed % 3}, channel(lull_channel_new(sizeof(int), model.capacity)) {}

  ~Game() {
    for (Operation &operation : operations) {
      operation.call.reset();
      lull_park_drop(operation.park);
      lull_waker_drop(operation.waker);
    }
    lull_channel_free(channel);
  }

  void play(int moves) {
    for (int move = 0; move < moves && !testing::Test::HasFailure(); ++move) {
      unsigned choice = random() % 10;
      if (choice < 4 || operations.empty())
        start(Kind(random() % kinds));
      else if (choice < 6)
        run_round();
      else if (choice < 7)
        disturb(
            operations[operations.size() - 1 - random() % std::min<size_t>(operations.size(), 12)]);
      else
        act(move > moves * 3 / 4);
    }
    run_round();
    run_round();
    EXPECT_EQ(log, model.log);
  }

private:
  int perform(Operation &operation, int &item) {
    switch (operation.kind) {
    case lock:
      return lull_mutex_lock(&mutex);
    case acquire:
      return lull_semaphore_acquire(&semaphore);
    case send_item:
      return lull_channel_send(channel, &operation.id);
    case receive_item:
      return lull_channel_recv(channel, &item);
    case await_future:
      return lull_await(&future);
    default:
      return await_either(lull_wait_future(&future), lull_wait_park(operation.park));
    }
  }

  void start(Kind kind) {
    Operation &operation = operations.emplace_back();
    operation.id = int(operations.size());
    operation.kind = kind;
    operation.park = lull_park_new();
    operation.waker = lull_park_waker(operation.park);
    operation.call.emplace([this, &operation] {
      int item = 0;
      int status = perform(operation, item);
      log.push_back({operation.id, status, item});
      return status;
    });
    model.ready.push_back(&operation);
  }

  void run_round() {
    lull_loop_step();
    model.run_round();
  }

  void disturb(Operation &operation) {
    if (operation.kind == future_or_park && random() % 2) {
      bool wakes = operation.park_state == Operation::open;
      EXPECT_EQ(lull_waker_wake(operation.waker), wakes);
      if (wakes)
        operation.park_state = Operation::woken;
      if (wakes && operation.stage == Operation::waiting)
        model.decide(&operation, 1);
      return;
    }
    operation.call->cancel();
    if (operation.stage == Operation::unstarted)
      operation.stage = Operation::cancelled_early;
    if (operation.stage == Operation::waiting)
      model.decide(&operation, -ECANCELED);
  }

  void act(bool may_close) {
    int item = 0;
    int expected = 0;
    switch (random() % (may_close ? 7 : 6)) {
    case 0:
      if (!model.locked)
        break;
      lull_mutex_unlock(&mutex);
      model.locked = model.wake(lock) != nullptr;
      break;
    case 1:
      lull_semaphore_release(&semaphore, 1);
      model.permits += !model.wake(acquire);
      break;
    case 2:
      item = -int(operations.size());
      EXPECT_EQ(lull_channel_try_send(channel, &item), model.try_send(item));
      break;
    case 3:
      EXPECT_EQ(lull_channel_try_recv(channel, &item), model.try_receive(expected));
      EXPECT_EQ(item, expected);
      break;
    case 4:
      lull_future_complete(&future);
      model.complete = true;
      for (Operation *operation : std::list(model.waiting))
        if (operation->kind >= await_future)
          model.decide(operation, 0);
      break;
    case 5:
      lull_future_reset(&future);
      model.complete = false;
      break;
    default:
      lull_channel_close(channel);
      model.closed = true;
      while (model.wake(send_item, -EPIPE) || model.wake(receive_item, -EPIPE))
        continue;
    }
  }

  std::mt19937 random;
  Model model;
  lull_channel *channel;
  lull_mutex mutex{};
  lull_semaphore semaphore{};
  lull_future future{};
  std::vector<Outcome> log;
  std::deque<Operation> operations;
};

using Random = LoopTest;

TEST_F(Random, RuntimeAgreesWithTheModel) {
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Game(seed).play(300);
  }
}

} // namespace
