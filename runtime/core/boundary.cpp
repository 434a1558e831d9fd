// Serves a caller that cannot suspend. Its callee still unwinds into frames; the boundary then
// blocks, and at each wake resumes them on top of the caller's stack, so that an exception or a
// longjmp finds the caller where it expects to.
//
// Frames are resumed one at a time, each cut off from its parent. That way the boundary always
// knows which frames exist, and `task->frame` keeps naming the frame that the loop resumed.
#include "core/boundary.h"

#include "core/exceptions.h"
#include "core/frames.h"

#include <stdlib.h>

#include <string.h>

using namespace lull;
using namespace lull::rt;

namespace {

Boundary *innermost_boundary(Task *task) {
  if (!(task->flags & Waiter::has_boundary))
    return nullptr;
  if (Boundary *recent = thread().boundary; recent && recent->task == task)
    return recent;
  Pin *pin = task->pins;
  while (pin->kind() != Pin::boundary)
    pin = pin->below;
  return static_cast<Boundary *>(pin);
}

bool chain_mentions(const Frame *frame, const Pin *pin) {
  for (; frame; frame = frame->parent) {
    const auto *words = reinterpret_cast<const uintptr_t *>(frame);
    for (size_t i = 0; i < frame->function->frame_size / sizeof(uintptr_t); ++i)
      if (words[i] == reinterpret_cast<uintptr_t>(pin))
        return true;
  }
  return false;
}

bool frames_mention(const Boundary *dead, const Pin *pin) {
  for (const Boundary *outer = dead->outer; outer; outer = outer->outer)
    if (chain_mentions(outer->running, pin) || chain_mentions(outer->suspended, pin))
      return true;
  return chain_mentions(dead->task->frame, pin);
}

/// Lowered code may have pushed pins since the boundary died. The owner of such a pin is on the
/// native stack above `depth`, or it has suspended and its frame holds the pin.
bool has_live_pin_above(const Boundary *dead, uintptr_t depth) {
  bool has_suspended = dead->turn != thread().turns();
  for (const Pin *pin = dead->task->pins; pin != dead; pin = pin->below) {
    if (int32_t(pin->depth - uint32_t(depth)) > 0)
      return true;
    if (has_suspended && frames_mention(dead, pin))
      return true;
  }
  return false;
}

void finalise(FinalisedPin *pin) {
  auto *boundary = static_cast<Boundary *>(pin);
  if (boundary->running)
    release_frame(boundary->running);
  for (Frame *frame = boundary->suspended; frame && frame != &boundary->end;)
    frame = release_frame(frame);
  thread().boundary = boundary->outer;
  if (!boundary->outer)
    boundary->task->flags &= ~Waiter::has_boundary;
}

void receive_result(Frame *end, uint64_t result) {
#pragma clang diagnostic ignored "-Winvalid-offsetof"
  auto *boundary =
      reinterpret_cast<Boundary *>(reinterpret_cast<char *>(end) - offsetof(Boundary, end));
  boundary->finished = true;
  boundary->result = result;
}

constexpr Function end_function{receive_result, nullptr, 0, 0, 0, ""};

[[noreturn]] void report_missing_stacks(const Boundary *boundary) {
  const char *name = boundary->callee->text;
  int length = name_length(boundary->callee);
  fprintf(stderr, "lull: a task must suspend in '%.*s', but it was called from ", length, name);
  if (boundary->caller)
    fprintf(stderr,
            "'%s', which was not lowered.\nMove the wait out of '%s' (-Rpass-missed=lull says what "
            "prevents lowering it)",
            boundary->caller, boundary->caller);
  else
    fprintf(stderr,
            "code that was not lowered, or that did not expect it to wait.\nBuild the caller with "
            "Lull and declare '%.*s' LULL_ASYNC there (for a call through a pointer, mark the "
            "caller itself)",
            length, name);
#ifndef __wasm__
  fputs(
      ", or link liblull_stacks (leave out -flull-strict) so that the task keeps its native stack",
      stderr);
#endif
  fputs(".\n", stderr);
  report_failing_task(false);
  abort();
}

/// Puts the frames that have just suspended in front of the boundary's, and waits for the wake.
void block(Boundary *boundary) {
  Task *task = boundary->task;
  unstash_exceptions(task);
  Frame **place = &task->frame;
  while (*place != &boundary->end)
    place = &(*place)->parent;
  *place = boundary->suspended;
  boundary->native.parent = boundary->suspended = task->frame;
  if (!block_until_turn(&boundary->native))
    report_missing_stacks(boundary);
  boundary->result = boundary->native.status;
  boundary->turn = thread().turns();
}

/// In a position-dependent program, the address of a shared library's function is that of a stub
/// in the program. The entry has left the announced address, less its own, in `callee`.
bool was_announced_by_stub([[maybe_unused]] uintptr_t entry) {
#ifdef __x86_64__
  uintptr_t announced = reinterpret_cast<uintptr_t>(thread().callee) + entry;
  // Such a program lies in the low 2 GiB, and is never unloaded.
  if (announced == 0 || announced > INT32_MAX)
    return false;
  const auto *code = reinterpret_cast<const char *>(announced);
  constexpr char endbr64[] = "\xf3\x0f\x1e\xfa", bnd = '\xf2', jump_through_slot[] = "\xff\x25";
  code += memcmp(code, endbr64, strlen(endbr64)) == 0 ? strlen(endbr64) : 0;
  code += *code == bnd ? 1 : 0;
  if (memcmp(code, jump_through_slot, strlen(jump_through_slot)) != 0)
    return false;
  code += strlen(jump_through_slot);
  int32_t distance = 0;
  memcpy(&distance, code, sizeof distance);
  return *reinterpret_cast<const uintptr_t *>(code + sizeof distance + distance) == entry;
#else
  return false;
#endif
}

void resume_running(void *argument) {
  auto *boundary = static_cast<Boundary *>(argument);
  resume(boundary->running, boundary->result);
}

} // namespace

LULL_ABI_EXPORT [[gnu::noinline]] Boundary *LULL_ABI(enter)(const Function *callee) {
  Thread &self = thread();
  bool is_aware = self.missed_entry && was_announced_by_stub(self.missed_entry);
  self.missed_entry = 0;
  // The body may be its own entry.
  self.callee = callee->body;
  if (is_aware)
    return nullptr;

  Task *task = current_task();
  auto depth = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  Boundary *outer = innermost_boundary(task);
  while (outer && outer->native_depth <= depth && !has_live_pin_above(outer, depth)) {
    Pin *below = outer->below;
    outer = outer->outer;
    unpin_to(task, below);
  }

  auto *boundary = static_cast<Boundary *>(push_pin(sizeof(Boundary), Pin::boundary));
  boundary->finalise = finalise;
  boundary->task = task;
  boundary->outer = outer;
  boundary->native_depth = depth;
  boundary->turn = self.turns();
  boundary->outer_frame = task->frame;
  boundary->callee = callee;
  boundary->caller = self.blocker;
  boundary->running = boundary->suspended = nullptr;
  task->flags |= Waiter::has_boundary;
  self.blocker = nullptr;
  return self.boundary = boundary;
}

LULL_ABI_EXPORT void LULL_ABI(leave)(Boundary *boundary) {
  if (boundary)
    unpin_to(boundary->task, boundary->below);
}

LULL_ABI_EXPORT uint64_t LULL_ABI(block)(Boundary *boundary) {
  Task *task = boundary->task;
  boundary->end = {&end_function, nullptr};
  boundary->suspended = &boundary->end;
  end_chain(&boundary->end);
  block(boundary);

  while (boundary->suspended != &boundary->end) {
    Frame *frame = boundary->running = boundary->suspended;
    boundary->suspended = frame->parent;
    frame->parent = &boundary->end;
    boundary->finished = false;
    task->frame = boundary->outer_frame;
    void *exception = call_catching(resume_running, boundary);
    boundary->running = nullptr;
    if (exception) {
      release_frame(frame);
      boundary->suspended = find_handler(boundary->suspended, exception);
      if (boundary->suspended == &boundary->end) {
        LULL_ABI(leave)(boundary);
        rethrow(exception);
      }
    } else if (!boundary->finished) {
      block(boundary);
    }
  }
  task->frame = boundary->outer_frame;
  return boundary->result;
}
