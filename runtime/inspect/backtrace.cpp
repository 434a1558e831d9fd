// Walks a task's calls, and prints them from the text in each function's descriptor.
#include "inspect/backtrace.h"

#include "core/frames.h"

#include <string.h>

using namespace lull;
using namespace lull::rt;

namespace {

/// The runtime's own frames, such as the one that ends a chain, have no states.
bool is_lowered(const Frame *frame) { return frame && frame->function->state_count > 0; }

/// Names the boundary at which the task is blocked, else the innermost if it is running.
const Boundary *find_boundary(const Task *task, bool is_running) {
  for (const Pin *pin = task->pins; pin; pin = pin->below) {
    if (pin->kind() != Pin::boundary)
      continue;
    const auto *boundary = static_cast<const Boundary *>(pin);
    if (is_running || task->frame == &boundary->native)
      return boundary;
  }
  return nullptr;
}

struct Field {
  const char *text;
  int length;
};

/// Leaves `text` at the separator that ends the field.
Field read_field(const char *&text) {
  const char *start = text;
  while (uint8_t(*text) >= ' ')
    ++text;
  return {start, int(text - start)};
}

/// Prints the await's inlined frames and its own. Returns false if the text has no record of it.
bool print_record(FILE *out, const Function *function, uint32_t state) {
  const char *text = function->text;
  Field own_name = read_field(text);
  Field file{"", 0};
  for (uint32_t record = 0; *text && record <= state; ++record) {
    ++text;
    bool found = false;
    for (bool more = *text && *text != abi::function::before_record; more;) {
      Field name = read_field(text);
      if (Field changed = read_field(++text); changed.length > 0)
        file = changed;
      Field line = read_field(++text);
      more = *text == abi::function::between_frames;
      text += more;
      if (record != state)
        continue;
      found = true;
      name = more ? name : own_name;
      fprintf(out, "    in %.*s at %.*s", name.length, name.text, file.length, file.text);
      // Line 0 is an await that the optimiser merged from several.
      if (*line.text != '0')
        fprintf(out, ":%.*s", line.length, line.text);
      fputs(more ? " (inlined)\n" : "\n", out);
    }
    if (found)
      return true;
  }
  return false;
}

void print_step(FILE *out, const Step &step) {
  if (!step.function) {
    if (step.native_name)
      fprintf(out, "    in %s, which was not lowered\n", step.native_name);
    fputs("    ... calls on the native stack\n", out);
  } else if (step.state == Step::moved_on || !print_record(out, step.function, step.state)) {
    fprintf(out, "    in %.*s\n", name_length(step.function), step.function->text);
  }
}

} // namespace

[[gnu::cold]] Backtrace::Backtrace(const Task *task, bool is_running) {
  if (task->wait == Wait::unstarted)
    return;
  boundary = find_boundary(task, is_running);
  if (is_running) {
    has_native_calls = true;
    if (boundary)
      enter(boundary);
    else if (is_lowered(task->frame))
      suspended = (resumed = task->frame)->parent;
  } else if (boundary) {
    suspended = boundary->suspended;
  } else {
    suspended = task->flags & Waiter::holds_exceptions ? task->frame->parent : task->frame;
  }
}

void Backtrace::enter(const Boundary *outer) {
  boundary = outer;
  resumed = outer->running;
  suspended = outer->suspended;
}

[[gnu::cold]] bool Backtrace::next(Step &step) {
  while (boundary && !resumed && !is_lowered(suspended)) {
    // One that has not suspended adds nothing, and an exception may have left it behind.
    if (boundary->suspended) {
      has_native_calls = true;
      native_name = boundary->caller;
    }
    if (boundary->outer) {
      enter(boundary->outer);
      continue;
    }
    if (is_lowered(boundary->outer_frame))
      suspended = (resumed = boundary->outer_frame)->parent;
    boundary = nullptr;
  }

  if (has_native_calls) {
    step = {nullptr, 0, native_name};
    has_native_calls = false;
  } else if (resumed) {
    step = {resumed->function, Step::moved_on, nullptr};
    resumed = nullptr;
  } else if (is_lowered(suspended)) {
    step = {suspended->function, state_of(suspended), nullptr};
    suspended = suspended->parent;
  } else {
    return false;
  }
  return true;
}

[[gnu::cold]] void rt::print_backtrace(FILE *out, Backtrace backtrace) {
  constexpr size_t shown_at_each_end = 24;
  // A run of equal steps counts as one.
  size_t runs = 0;
  Step step{};
  Step previous{};
  for (Backtrace counting = backtrace; counting.next(step); previous = step)
    runs += runs == 0 || step != previous;

  bool more = backtrace.next(step);
  for (size_t run = 0, hidden = 0; more; ++run) {
    size_t repeats = 0;
    for (previous = step; (more = backtrace.next(step)) && step == previous;)
      ++repeats;
    if (run >= shown_at_each_end && run + shown_at_each_end < runs) {
      hidden += repeats + 1;
      continue;
    }
    if (hidden > 0)
      fprintf(out, "    ... %zu more\n", hidden);
    hidden = 0;
    print_step(out, previous);
    if (repeats > 0)
      fprintf(out, "    ... the same, %zu more\n", repeats);
  }
}
