// Exceptions that leave a resumed frame, and the C++ exception state of a suspended task.
// Nothing here makes a program depend on an unwinder or on the C++ runtime.
#pragma once

#include "core/state.h"

#ifndef __wasm__
extern "C" void *lull_call_catching(void (*function)(void *), void *argument);
#endif

namespace lull::rt {

/// Calls the function. Returns the exception that left it, still in flight, or null.
inline void *call_catching(void (*function)(void *), void *argument) {
#ifdef __wasm__
  function(argument);
  return nullptr;
#else
  return lull_call_catching(function, argument);
#endif
}

/// Whether the await of this frame, or of any beneath it, has a handler.
bool has_handler(Frame *frame);

/// Releases frames up to the first whose await has a handler, and sets that one to raise the
/// exception when resumed. Without one, returns the chain's end, which has no parent.
Frame *find_handler(Frame *frame, void *exception);

/// Starts a new search for a handler, from here.
[[noreturn]] void rethrow(void *exception);

[[noreturn]] void report_uncaught(void *exception);

/// The Itanium C++ ABI's `__cxa_eh_globals`.
struct ExceptionState {
  void *caught;
  unsigned uncaught;
};

/// Leaves the thread with no exception.
ExceptionState take_exception_state();
void restore_exception_state(ExceptionState state);

/// Moves the thread's exception state, if any, to the task that has just suspended.
void stash_exceptions(Task *task);

/// Undoes `stash_exceptions`, if it did anything.
void unstash_exceptions(Task *task);

} // namespace lull::rt
