// Task groups, and lull_concurrent and lull_race on top of them.
#include "sync/group.h"

#include "core/memory.h"

#include <errno.h>
#include <limits.h>

using namespace lull::rt;

namespace {

struct Race : lull_group {
  int winner;
};

void leave_group(Branch *branch, int /*status*/) {
  auto *member = static_cast<lull_member *>(branch);
  lull_group *group = member->group;
  (member->older ? member->older->newer : group->oldest) = member->newer;
  (member->newer ? member->newer->older : group->newest) = member->older;
  release(member, sizeof(lull_member));
  if (--group->size == 0)
    wake_all(as_wait_list(group->waiters), 0);
}

void leave_race(Branch *branch, int status) {
  auto *member = static_cast<lull_member *>(branch);
  auto *race = static_cast<Race *>(member->group);
  if (!race->cancelled)
    race->winner = member->index;
  leave_group(branch, status);
  lull_group_cancel(race);
}

lull_member *watch(lull_group *group, Task *task) {
  auto *member = static_cast<lull_member *>(allocate(sizeof(lull_member)));
  member->wait = Wait::task;
  member->flags = Waiter::branch;
  member->payload.pointer = nullptr;
  member->decide = leave_group;
  member->group = group;
  member->task = task;
  member->older = group->newest;
  member->newer = nullptr;
  (group->newest ? group->newest->newer : group->oldest) = member;
  group->newest = member;
  ++group->size;
  append(task->joiners, member);
  if (group->cancelled)
    lull_cancel(task);
  return member;
}

lull_member *spawn_child(lull_group *group, lull_fn fn, void *arg) {
  Task *task = lull_spawn(fn, arg);
  lull_task_drop(task);
  return watch(group, task);
}

int run_children(lull_group *group, void (*leave)(Branch *, int), size_t n, const lull_fn *fns,
                 void *const *args, void **results) {
  for (size_t i = 0; i < n; ++i) {
    lull_member *member = spawn_child(group, fns[i], args ? args[i] : nullptr);
    member->payload.pointer = results ? static_cast<void *>(results + i) : nullptr;
    member->decide = leave;
    member->index = int(i);
  }
  return lull_group_wait(group);
}

int wait_until_empty(lull_group *group) {
  // A child may be added between the wake and this task's turn.
  while (group->size > 0) {
    thread().task->payload.pointer = group;
    if (int status = wait_in(as_wait_list(group->waiters), Wait::group))
      return status;
  }
  return 0;
}

} // namespace

void lull_group_spawn(lull_group *group, lull_fn fn, void *arg) { spawn_child(group, fn, arg); }

void lull_group_add(lull_group *group, lull_task *task) {
  if (task->wait != Wait::finished)
    watch(group, task);
}

void lull_group_cancel(lull_group *group) {
  if (group->cancelled)
    return;
  group->cancelled = true;
  for (lull_member *member = group->oldest; member; member = member->newer)
    lull_cancel(member->task);
}

size_t lull_group_size(const lull_group *group) { return group->size; }

int lull_group_wait(lull_group *group) {
  int status = wait_until_empty(group);
  if (status != 0) {
    lull_group_cancel(group);
    lull_shield_begin();
    wait_until_empty(group);
    lull_shield_end();
  }
  return status;
}

int lull_concurrent(size_t n, const lull_fn *fns, void *const *args, void **results) {
  lull_group group{};
  return run_children(&group, leave_group, n, fns, args, results);
}

int lull_race(size_t n, const lull_fn *fns, void *const *args, void **results) {
  if (n == 0 || n > INT_MAX)
    return -EINVAL;
  Race race{};
  int status = run_children(&race, leave_race, n, fns, args, results);
  return status ? status : race.winner;
}
