// Says what exactly a task waits on. It only reads the layers' structures, so it links none of
// them.
#pragma once

#include "inspect/table.h"

namespace lull::rt {

class Subjects {
public:
  /// Such as ": mutex 0x1234, held by task 0x5678", or nothing for a task that is ready.
  void print(FILE *out, const Task *task);

private:
  void print_wait(FILE *out, const Waiter *waiter);
  void print_holder(FILE *out, const Task *holder);
  WaitList *list_of(const Waiter *waiter);

  /// The list of each waiter that has been passed, so that no list is walked twice.
  Table lists;
  Table unfinished;
  bool knows_unfinished = false;
};

} // namespace lull::rt
