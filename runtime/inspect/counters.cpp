// Derives the public counters from what the loop and the pools keep anyway.
#include "core/memory.h"
#include "inspect/backtrace.h"
#ifndef __wasm__
#include "stacks/stacks.h"
#endif

using namespace lull::rt;

lull_counters lull_read_counters() {
  const Task *running = current_task();
  const Thread &self = thread();
  lull_counters counters{};
  counters.tasks_spawned = self.tasks_spawned;
  counters.rounds = self.rounds;
  counters.turns = self.turns();
  // A task's turn ends as it suspends or finishes. Code outside any task suspends before its turn.
  counters.suspensions = self.turns() - self.tasks_finished;
  if (running != &self.outside && !outside_is_waiting())
    --counters.suspensions;
  counters.live_tasks = self.live_tasks();
  counters.frame_bytes = bytes_in_use();
#ifndef __wasm__
  if (self.stacks) {
    counters.stacks_kept = self.stacks->times_kept;
    counters.live_stacks = self.stacks->kept;
  }
#endif
  return counters;
}
