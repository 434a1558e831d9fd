// Lull's runtime, for C++20 and later. Any function or lambda may wait, with no special return
// type.
//
// A function whose contract starts "Waits" may suspend the calling task. In a cancelled task it
// throws lull::Cancelled in place of suspending, and has then taken nothing. While an exception
// unwinds the task, its waits are shielded. Errors of the system are std::system_error.
//
// Each thread has its own loop. Only Waker and SharedChannel cross threads.
#ifndef LULL_LULL_HPP
#define LULL_LULL_HPP

#include "cxx/channel.hpp"
#include "cxx/errors.hpp"
#include "cxx/group.hpp"
#include "cxx/net.hpp"
#include "cxx/sync.hpp"
#include "cxx/task.hpp"
#include "cxx/time.hpp"
#include "cxx/wait.hpp"

#endif
