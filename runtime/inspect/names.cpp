// Gives tasks their names.
#include "inspect/names.h"

#include "core/memory.h"
#include "core/wait.h"

#include <string.h>

using namespace lull::rt;

static void release_name(Branch *branch, int /*status*/) {
  auto *name = static_cast<Name *>(branch);
  release(name, sizeof(Name) + strlen(name->text()) + 1);
}

static Name *new_name(const char *text) {
  size_t bytes = strlen(text) + 1;
  auto *name = static_cast<Name *>(allocate(sizeof(Name) + bytes));
  name->wait = Wait::task;
  name->flags = Waiter::branch | Waiter::task_name;
  name->payload.pointer = nullptr;
  name->decide = release_name;
  memcpy(name->text(), text, bytes);
  return name;
}

static void prepend(WaitList &list, Waiter *waiter) {
  Waiter *first = list.first;
  if (!first)
    return append(list, waiter);
  waiter->next = first;
  waiter->previous = first->previous;
  list.first = first->previous = waiter;
}

void lull_task_set_name(lull_task *task, const char *name) {
  task = task ? task : current_task();
  if (task->wait == Wait::finished)
    return;
  // Copied first, since it may be the old name.
  Name *fresh = name ? new_name(name) : nullptr;
  if (name_of(task))
    wake(take_first(task->joiners), 0);
  if (fresh)
    prepend(task->joiners, fresh);
}

const char *lull_task_name(lull_task *task) {
  Name *name = name_of(task ? task : current_task());
  return name ? name->text() : nullptr;
}
