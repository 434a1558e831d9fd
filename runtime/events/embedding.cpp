// Steps the loop for a host. The loop's descriptor is in io/descriptors.cpp.
#include "core/loop.h"
#include "events/events.h"

using namespace lull::rt;

bool lull_loop_step() {
  require_outside_tasks("lull_loop_step");
  run_one_round();
  return thread().live_tasks() > 0;
}

int64_t lull_loop_timeout() {
  Thread &self = thread();
  Events &loop = events();
  if (self.ready || self.round || has_mail(loop.inbox))
    return 0;
  int64_t timer = until_next_timer(loop);
  DescriptorSource &descriptors = loop.descriptors;
  int64_t poll = descriptors.host_timeout ? descriptors.host_timeout(descriptors.table) : forever;
  // As an unsigned number, `forever` is the longest.
  return uint64_t(timer) < uint64_t(poll) ? timer : poll;
}
