// A future's word is its wait list, or `abi::future_complete`.
#pragma once

#include "core/wait.h"

namespace lull::rt {

inline bool is_complete(const lull_future *future) { return future->state == abi::future_complete; }

/// Only while the future is pending.
inline WaitList &waiters_of(lull_future *future) { return *reinterpret_cast<WaitList *>(future); }

} // namespace lull::rt
