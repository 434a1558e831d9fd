// The header needs no feature macro and no extension, and zero bytes initialise what it says they do.
// RUN: %cc -std=c11 -pedantic -Wall -Wextra -Werror %s -o %t && %t
#include <lull/lull.h>

static lull_mutex mutex;
static lull_semaphore semaphore;
static lull_group group;
static lull_wait never;

int main(void) {
  return !lull_mutex_try_lock(&mutex) || lull_semaphore_try_acquire(&semaphore) ||
         lull_group_size(&group) != 0 || lull_expired(never);
}
