// A group watches each child with a branch among the child's joiners, so a child needs no wrapper.
//
// The payload of a task that waits on `group` is the lull_group.
#pragma once

#include "core/wait.h"

/// Its payload is where the child's value goes, or null.
struct lull_member : lull::rt::Branch {
  lull_group *group;
  lull_task *task;
  lull_member *older;
  lull_member *newer;
  /// Among the functions of a race.
  int index;
};
