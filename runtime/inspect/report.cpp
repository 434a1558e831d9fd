// Lists a thread's tasks, on demand and before a fatal error. Tasks with the same kind of wait and
// the same backtrace form a group, and the work is linear in tasks plus frames.
#include "core/loop.h"
#include "core/memory.h"
#include "inspect/backtrace.h"
#include "inspect/names.h"
#include "inspect/subjects.h"
#include "inspect/text.h"

using namespace lull::rt;

namespace {

struct Group {
  static constexpr size_t most_shown = 8;

  Group *next;
  size_t size;
  /// The first `named` have names, and are shown in preference to those that have none.
  size_t named;
  const Task *shown[most_shown];

  void add(const Task *task) {
    if (size < most_shown)
      shown[size] = task;
    if (named < most_shown && name_of(task)) {
      if (size < most_shown)
        shown[size] = shown[named];
      shown[named++] = task;
    }
    ++size;
  }
};

class Report {
public:
  /// `running` may be null.
  explicit Report(const Task *running) : running(running) {
    if (running != &thread().outside && outside_is_waiting())
      add(&thread().outside);
    for_each_task([](Task *task, void *self) { static_cast<Report *>(self)->add(task); }, this);
  }

  /// Consumes the groups.
  [[gnu::cold]] void print(FILE *out) {
    while (Group *group = first) {
      print_group(out, *group);
      first = group->next;
      free(group);
    }
  }

private:
  const char *state_of(const Task *task) const {
    return task == running ? "running" : describe(task->wait);
  }

  [[gnu::cold]] uint64_t fingerprint(const Task *task) const {
    uint64_t hash = 1;
    for (const char *letter = state_of(task); *letter; ++letter)
      hash = mix(hash, *letter);
    Step step;
    for (Backtrace backtrace(task, task == running); backtrace.next(step);) {
      hash = mix(hash, reinterpret_cast<uintptr_t>(step.function));
      hash = mix(hash, step.function ? step.state : reinterpret_cast<uintptr_t>(step.native_name));
    }
    return hash | 1;
  }

  [[gnu::cold]] void add(const Task *task) {
    if (task->wait == Wait::finished)
      return;
    uintptr_t &group = groups[fingerprint(task)];
    if (!group) {
      group = reinterpret_cast<uintptr_t>(*end = zeroed_heap_block<Group>());
      end = &(*end)->next;
    }
    reinterpret_cast<Group *>(group)->add(task);
  }

  [[gnu::cold]] void print_group(FILE *out, const Group &group) {
    const Task *example = group.shown[0];
    fprintf(out, "\n%zu %s:\n", group.size, state_of(example));
    for (size_t i = 0; i < group.size && i < Group::most_shown; ++i) {
      const Task *task = group.shown[i];
      fputs("  ", out);
      print_task(out, task);
      if (task->flags & Waiter::cancelled)
        fputs(task->shields ? " (cancelled, but shielded)" : " (cancelled)", out);
      subjects.print(out, task);
      fputc('\n', out);
    }
    if (group.size > Group::most_shown)
      fprintf(out, "  and %zu more\n", group.size - Group::most_shown);
    print_backtrace(out, Backtrace(example, example == running));
  }

  const Task *running;
  Table groups;
  Group *first = nullptr;
  Group **end = &first;
  Subjects subjects;
};

} // namespace

[[gnu::cold]] void lull_dump_tasks(FILE *out) {
  const Task *running = current_task();
  size_t count = thread().live_tasks();
  fprintf(out, "lull: %zu task%s\n", count, count == 1 ? "" : "s");
  Report(running).print(out);
}

[[gnu::cold]] void lull::rt::report_deadlock() {
  fputs("lull: deadlock: nothing can wake the tasks that remain\n", stderr);
  Report(nullptr).print(stderr);
  abort();
}

[[gnu::cold]] void lull::rt::report_failing_task(bool is_running) {
  fputs("  ", stderr);
  print_task(stderr, thread().task);
  fputc('\n', stderr);
  print_backtrace(stderr, Backtrace(thread().task, is_running));
}
