// lull_await_any, and the waits on futures and tasks.
#include "sync/any.h"

#include "core/memory.h"
#include "sync/future.h"

#include <errno.h>
#include <limits.h>

using namespace lull;
using namespace lull::rt;

namespace {

constexpr int undecided = INT_MAX;

size_t choice_size(size_t count) { return sizeof(Choice) + count * sizeof(Alternative); }

int index_of(Alternative &alternative) { return int(&alternative - alternative.choice->begin()); }

/// Takes every branch out of its list. Returns the first park that was woken, or `undecided`.
int withdraw_all(Choice &choice) {
  for (Alternative &alternative : choice)
    if (alternative.wait != Wait::decided)
      withdraw(&alternative);
  int woken = undecided;
  for (Alternative &alternative : choice) {
    auto [kind, subject] = alternative.what;
    if (kind && kind->forsake && kind->forsake(subject) && woken == undecided)
      woken = index_of(alternative);
  }
  return woken;
}

/// A park wins whenever its waker was told so, even if the wake has not reached this thread yet.
void conclude(Choice &choice, int outcome) {
  int woken = withdraw_all(choice);
  choice.outcome = woken == undecided ? outcome : woken;
}

void decide(Branch *branch, int status) {
  auto &alternative = *static_cast<Alternative *>(branch);
  alternative.wait = Wait::decided;
  conclude(*alternative.choice, status ? status : index_of(alternative));
  wake_task(alternative.choice->task, 0);
}

bool withdraw_choice(Waiter *task) {
  conclude(*static_cast<Choice *>(task->payload.pointer), -ECANCELED);
  return true;
}

Choice *open_choice(const lull_wait *waits, size_t count) {
  auto *choice = static_cast<Choice *>(allocate(choice_size(count)));
  *choice = {thread().task, int(count), undecided};
  for (Alternative &alternative : *choice) {
    alternative.wait = Wait::decided;
    alternative.flags = Waiter::branch;
    alternative.decide = decide;
    alternative.choice = choice;
    alternative.what = *waits++;
  }
  return choice;
}

/// Checks every wait, so that a bad descriptor shows wherever it stands.
int check_all(Choice &choice) {
  int outcome = undecided;
  for (Alternative &alternative : choice) {
    int found = check(alternative.what);
    if (found < 0)
      return found;
    if (found && outcome == undecided)
      outcome = index_of(alternative);
  }
  return outcome;
}

int enlist_all(Choice &choice) {
  for (Alternative &alternative : choice) {
    auto [kind, subject] = alternative.what;
    if (!kind)
      continue;
    if (int found = kind->enlist(&alternative, subject))
      return found < 0 ? found : index_of(alternative);
    alternative.wait = kind->wait;
  }
  return undecided;
}

/// Either gives the choice its outcome, or makes the task wait on it.
void begin(Choice &choice) {
  Task *task = choice.task;
  int outcome = check_all(choice);
  if (outcome != undecided) {
    int woken = withdraw_all(choice);
    choice.outcome = woken < outcome ? woken : outcome;
  } else if (outcome = task->refusal ? task->refusal : enlist_all(choice); outcome != undecided) {
    conclude(choice, outcome);
  } else {
    thread().withdraw[size_t(Wait::any)] = withdraw_choice;
    task->wait = Wait::any;
    task->payload.pointer = &choice;
  }
}

void note_epochs(Choice &choice) {
  for (Alternative &alternative : choice)
    if (auto [kind, subject] = alternative.what; kind && kind->epoch)
      alternative.epoch = kind->epoch(subject);
}

bool was_closed(const Alternative &alternative) {
  auto [kind, subject] = alternative.what;
  return kind->epoch && kind->epoch(subject) != alternative.epoch;
}

/// Brings the outcome up to date after other tasks have run. They may have freed a future or a task
/// that was among the waits, so only descriptors and deadlines are looked at again.
int review(Choice &choice) {
  if (choice.outcome < 0)
    return choice.outcome;
  Alternative *winner = choice.begin() + choice.outcome;
  if (was_closed(*winner))
    return -EBADF;
  if (winner->what.kind->forsake)
    return choice.outcome;
  for (Alternative *earlier = choice.begin(); earlier != winner; ++earlier) {
    const lull_wait_kind *kind = earlier->what.kind;
    if (kind && kind->is_value && !was_closed(*earlier) && check(earlier->what) > 0)
      return index_of(*earlier);
  }
  return choice.outcome;
}

int run_choice(Choice *choice) {
  begin(*choice);
  int outcome = choice->outcome;
  if (outcome == undecided || (outcome >= 0 && budget_is_spent())) {
    note_epochs(*choice);
    if (outcome == undecided)
      LULL_ABI(suspend)();
    else
      lull_yield();
    outcome = review(*choice);
  }
  release(choice, choice_size(choice->count));
  return outcome;
}

constexpr lull_wait_kind future_kind{
    .wait = Wait::future,
    .check = [](int64_t future) { return int(is_complete(subject_as<lull_future>(future))); },
    .enlist =
        [](Waiter *branch, int64_t future) {
          append(waiters_of(subject_as<lull_future>(future)), branch);
          return 0;
        },
};

constexpr lull_wait_kind task_kind{
    .wait = Wait::task,
    .check = [](int64_t task) { return int(subject_as<Task>(task)->wait == Wait::finished); },
    .enlist =
        [](Waiter *branch, int64_t task) {
          branch->payload.pointer = nullptr;
          append(subject_as<Task>(task)->joiners, branch);
          return 0;
        },
};

} // namespace

int lull_await_any(const lull_wait *waits, size_t n) {
  if (n == 0 || n >= INT_MAX / sizeof(Alternative))
    return -EINVAL;
  return run_choice(open_choice(waits, n));
}

// Apart, so that the array is no pinned local of a function that waits.
[[gnu::noinline]] static Choice *open_pair(lull_wait first, lull_wait second) {
  const lull_wait waits[] = {first, second};
  return open_choice(waits, 2);
}

int rt::await_within(lull_wait goal, lull_wait limit) {
  int outcome = run_choice(open_pair(goal, limit));
  return outcome == 1 ? -ETIMEDOUT : outcome;
}

lull_wait lull_wait_never() { return {}; }

lull_wait lull_wait_future(lull_future *future) { return wait_for(future_kind, future); }

lull_wait lull_wait_task(lull_task *task) { return wait_for(task_kind, task); }

bool lull_expired(lull_wait wait) {
  return wait.kind && wait.kind->wait == Wait::timer && check(wait);
}
