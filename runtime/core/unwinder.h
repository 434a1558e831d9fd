// Finds the unwinder and the C++ runtime through weak references, which are bound once, when the
// program or library that holds them is loaded.
#pragma once

#include "core/exceptions.h"

#include <unwind.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the ABI's own names.
extern "C" {
[[gnu::weak]] LULL_API _Unwind_Reason_Code __gcc_personality_v0(int, _Unwind_Action, uint64_t,
                                                                _Unwind_Exception *,
                                                                _Unwind_Context *);
[[gnu::weak]] LULL_API decltype(__gcc_personality_v0) __gxx_personality_v0;
[[gnu::weak]] LULL_API lull::rt::ExceptionState *__cxa_get_globals();
}
#pragma weak _Unwind_RaiseException
#pragma weak _Unwind_Resume_or_Rethrow
// NOLINTEND(bugprone-reserved-identifier)

namespace lull::rt {

/// Gives the process the functions that it lacks and that the caller's library can see. Returns
/// those, and null for the others.
inline Unwinder publish_unwinder() {
  Unwinder &known = process().unwinder;
  Unwinder added{};
  // A static libgcc leaves out the C personality if nothing needs it.
  auto *personality = __gcc_personality_v0 ? __gcc_personality_v0 : __gxx_personality_v0;
  // A static libunwind leaves out the first, which differs only for a forced unwind.
  auto *raise = _Unwind_Resume_or_Rethrow ? _Unwind_Resume_or_Rethrow : _Unwind_RaiseException;
  if (!known.personality && personality) {
    known.rethrow = added.rethrow = reinterpret_cast<void *>(raise);
    known.personality = added.personality = reinterpret_cast<void *>(personality);
  }
  if (!known.exception_state && __cxa_get_globals)
    known.exception_state = added.exception_state = reinterpret_cast<void *>(__cxa_get_globals);
  return added;
}

} // namespace lull::rt
