// The words in which reports and traces speak of tasks.
#pragma once

#include "core/state.h"

namespace lull::rt {

/// As a JSON string, which is also safe on a terminal. Bytes that are not UTF-8 become U+FFFD.
void print_quoted(FILE *out, const char *text, size_t length);

/// Such as `task 0x1234 "reader"`.
void print_task(FILE *out, const Task *task);

/// Such as "waiting for a mutex".
const char *describe(Wait wait);

} // namespace lull::rt
