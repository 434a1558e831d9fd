// Carries exceptions from frame to frame. The loop catches one that leaves a resumed frame, and
// resumes the parent in a state that raises it again, so the parent's own personality picks the
// handler.
#include "core/exceptions.h"

#include "core/frames.h"
#include "core/loop.h"

#include <stdio.h>
#include <stdlib.h>

using namespace lull;
using namespace lull::rt;

#ifndef __wasm__
#include "core/unwinder.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the ABI's own names.
extern "C" {
[[gnu::weak]] LULL_API void *__cxa_begin_catch(void *);
[[gnu::weak]] LULL_API void std_terminate() __asm__("_ZSt9terminatev");
}
// NOLINTEND(bugprone-reserved-identifier)

// A C program has no unwinder until it opens a C++ library, which then announces its own.
[[gnu::constructor(101)]] static void find_unwinder() { publish_unwinder(); }

/// The personality of `lull_call_catching`: it claims every exception of every language, and lets
/// an ordinary personality enter the landing pad, as it would a cleanup.
extern "C" _Unwind_Reason_Code lull_catching_personality(int version, _Unwind_Action actions,
                                                         uint64_t language,
                                                         _Unwind_Exception *exception,
                                                         _Unwind_Context *context) {
  auto *enter = reinterpret_cast<decltype(&__gcc_personality_v0)>(process().unwinder.personality);
  if (!enter || (actions & _UA_FORCE_UNWIND))
    return _URC_CONTINUE_UNWIND;
  if (actions & _UA_SEARCH_PHASE)
    return _URC_HANDLER_FOUND;
  return enter(version, _UA_CLEANUP_PHASE, language, exception, context);
}

[[noreturn]] static void terminate_with(void *exception) {
  if (__cxa_begin_catch && std_terminate) {
    __cxa_begin_catch(exception);
    std_terminate();
  }
  abort();
}

void rt::rethrow(void *exception) {
  auto *raise = reinterpret_cast<decltype(&_Unwind_Resume_or_Rethrow)>(process().unwinder.rethrow);
  raise(static_cast<_Unwind_Exception *>(exception));
  terminate_with(exception);
}
#else
[[noreturn]] static void terminate_with(void * /*exception*/) { abort(); }
void rt::rethrow(void *exception) { terminate_with(exception); }
#endif

void rt::report_uncaught(void *exception) {
  fputs("lull: an exception left a task's entry function\n", stderr);
  report_failing_task(true);
  terminate_with(exception);
}

static bool handles(Frame *frame) { return state_of(frame) < frame->function->handler_count; }

bool rt::has_handler(Frame *frame) {
  while (frame->parent && !handles(frame))
    frame = frame->parent;
  return frame->parent != nullptr;
}

Frame *rt::find_handler(Frame *frame, void *exception) {
  for (; frame->parent; frame = release_frame(frame)) {
    if (handles(frame)) {
      state_field(frame) += frame->function->state_count;
      thread().exception = exception;
      break;
    }
  }
  return frame;
}

/// What a frame calls in the state that `find_handler` gave it.
LULL_ABI_EXPORT void LULL_ABI(raise)() { rethrow(thread().exception); }

/// Stands for `resume` after an await: the handler that the first search found may be gone.
LULL_ABI_EXPORT void LULL_ABI(rethrow)(void *exception) { rethrow(exception); }

static ExceptionState *thread_exception_state() {
  auto *get = reinterpret_cast<ExceptionState *(*)()>(process().unwinder.exception_state);
  return get ? get() : nullptr;
}

ExceptionState rt::take_exception_state() {
  ExceptionState *state = thread_exception_state();
  if (!state)
    return {};
  ExceptionState taken{state->caught, state->uncaught};
  state->caught = nullptr;
  state->uncaught = 0;
  return taken;
}

void rt::restore_exception_state(ExceptionState state) {
  if (!state.caught && !state.uncaught)
    return;
  ExceptionState *target = thread_exception_state();
  target->caught = state.caught;
  target->uncaught = state.uncaught;
}

namespace {

/// Goes in front of the task's innermost frame, so tasks without exceptions need no check.
struct StashFrame : Frame {
  ExceptionState state;
};

void resume_with_exceptions(Frame * /*stash*/, uint64_t status) {
  Task *task = thread().task;
  unstash_exceptions(task);
  resume(task->frame, status);
  stash_exceptions(task);
}

constexpr Function stash_function{resume_with_exceptions, nullptr, sizeof(StashFrame), 0, 0, ""};

} // namespace

void rt::stash_exceptions(Task *task) {
  ExceptionState state = take_exception_state();
  bool has_ended = task->wait == Wait::finished || task->wait == Wait::unused;
  if (has_ended || (!state.caught && !state.uncaught))
    return;
  auto *stash = static_cast<StashFrame *>(allocate(sizeof(StashFrame)));
  *stash = {{&stash_function, task->frame}, state};
  task->frame = stash;
  task->flags |= Waiter::holds_exceptions;
}

void rt::unstash_exceptions(Task *task) {
  if (!(task->flags & Waiter::holds_exceptions))
    return;
  task->flags &= ~Waiter::holds_exceptions;
  restore_exception_state(static_cast<StashFrame *>(task->frame)->state);
  task->frame = release_frame(task->frame);
}

/// A function calls this after saving its frame at an await that may be inside a handler.
LULL_ABI_EXPORT void LULL_ABI(stash_exceptions)() { stash_exceptions(thread().task); }
