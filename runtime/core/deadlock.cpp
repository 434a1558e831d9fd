// The report for a loop whose tasks can never be woken.
#include "core/loop.h"

void lull::rt::report_deadlock() {
  fatal("deadlock: %zu tasks wait, and nothing can wake them", thread().live_tasks);
}
