// Finds the subject of each kind of wait, by the rule at the top of that kind's own file.
#include "inspect/subjects.h"

#include "core/memory.h"
#include "inspect/text.h"
#include "io/descriptors.h"
#include "sync/any.h"
#include "sync/channel.h"
#include "sync/group.h"
#include "sync/park.h"

#include <inttypes.h>

#pragma clang diagnostic ignored "-Winvalid-offsetof"

using namespace lull::rt;

namespace {

constexpr int most_alternatives = 8;

template <class T> const T *owner_of(const WaitList *list, size_t offset) {
  return reinterpret_cast<const T *>(reinterpret_cast<const char *>(list) - offset);
}

void print_channel(FILE *out, const WaitList *list, size_t offset) {
  const auto *queue = owner_of<ItemQueue>(list, offset);
  fprintf(out, "channel %p, holding %zu of %zu", static_cast<const void *>(queue), queue->count,
          queue->capacity);
}

void print_group(FILE *out, const lull_group *group) {
  fprintf(out, "group %p of %zu", static_cast<const void *>(group), group->size);
  if (group->oldest) {
    fputs(", the oldest ", out);
    print_task(out, group->oldest->task);
  }
}

} // namespace

[[gnu::cold]] WaitList *Subjects::list_of(const Waiter *waiter) {
  const Waiter *known = waiter;
  while (!is_list_end(known->next) && !lists[known])
    known = known->next;
  WaitList *list = is_list_end(known->next) ? list_at_end(known->next)
                                            : reinterpret_cast<WaitList *>(lists[known]);
  for (; waiter != known; waiter = waiter->next)
    lists[waiter] = reinterpret_cast<uintptr_t>(list);
  return list;
}

[[gnu::cold]] void Subjects::print_holder(FILE *out, const Task *holder) {
  if (!knows_unfinished) {
    knows_unfinished = true;
    unfinished[&thread().outside] = 1;
    for_each_task(
        [](Task *task, void *table) {
          (*static_cast<Table *>(table))[task] = task->wait != Wait::finished;
        },
        &unfinished);
  }
  if (unfinished[holder])
    print_task(out, holder);
  else
    fputs("a task that has finished", out);
}

[[gnu::cold]] void Subjects::print_wait(FILE *out, const Waiter *waiter) {
  void *payload = waiter->payload.pointer;
  switch (waiter->wait) {
  case Wait::future:
    fprintf(out, "future %p", static_cast<void *>(list_of(waiter)));
    break;
  case Wait::task:
    print_task(out, owner_of<Task>(list_of(waiter), offsetof(Task, joiners)));
    break;
  case Wait::group:
    print_group(out, static_cast<lull_group *>(payload));
    break;
  case Wait::park: {
    size_t wakers = count_wakers(static_cast<lull_park *>(payload));
    fprintf(out, "park %p with %zu waker%s", payload, wakers, wakers == 1 ? "" : "s");
    break;
  }
  case Wait::mutex: {
    const auto *mutex = owner_of<lull_mutex>(list_of(waiter), offsetof(lull_mutex, waiters));
    fprintf(out, "mutex %p, held by ", static_cast<const void *>(mutex));
    print_holder(out, mutex->holder);
    break;
  }
  case Wait::semaphore:
    fprintf(out, "semaphore %p", static_cast<void *>(list_of(waiter)));
    break;
  case Wait::channel_send:
    print_channel(out, list_of(waiter), offsetof(ItemQueue, senders));
    break;
  case Wait::channel_recv:
    print_channel(out, list_of(waiter), offsetof(ItemQueue, receivers));
    break;
  case Wait::timer:
    fprintf(out, "deadline %" PRId64, waiter->payload.number);
    break;
  case Wait::descriptor: {
    const auto *descriptor = static_cast<Descriptor *>(payload);
    fprintf(out, "descriptor %d, to %s", descriptor->fd,
            list_of(waiter) == &descriptor->waiters[reading] ? "read" : "write");
    break;
  }
  default:
    // Only an alternative that is `lull_wait_never` is in no list.
    fputs("nothing", out);
  }
}

[[gnu::cold]] void Subjects::print(FILE *out, const Task *task) {
  if (task->wait < Wait::future || task->wait == Wait::blocking_call)
    return;
  fputs(": ", out);
  if (task->wait != Wait::any)
    return print_wait(out, task);
  auto &choice = *static_cast<Choice *>(task->payload.pointer);
  for (int i = 0; i < choice.count && i < most_alternatives; ++i) {
    fputs(i == 0 ? "" : "; or ", out);
    print_wait(out, choice.begin() + i);
  }
  if (choice.count > most_alternatives)
    fprintf(out, "; or %d more", choice.count - most_alternatives);
}
