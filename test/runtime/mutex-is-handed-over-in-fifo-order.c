// An unlock hands the mutex to the oldest waiter, so neither try_lock nor the last owner can
// overtake the queue.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: try_lock when free: yes
// OUT: try_lock when held: no
// OUT: try_lock just after the unlock: no
// OUT: a in
// OUT: a out
// OUT: b in
// OUT: b out
// OUT: c in
// OUT: c out
// OUT: root in
// OUT: try_lock when nobody waits: yes
#include "Inputs/support.h"

static lull_mutex mutex;

static void *locker(void *label) {
  if (lull_mutex_lock(&mutex) != 0)
    return NULL;
  printf("%s in\n", (const char *)label);
  lull_yield();
  printf("%s out\n", (const char *)label);
  lull_mutex_unlock(&mutex);
  return NULL;
}

static void *root(void *arg) {
  printf("try_lock when free: %s\n", yes(lull_mutex_try_lock(&mutex)));
  printf("try_lock when held: %s\n", yes(lull_mutex_try_lock(&mutex)));
  char *labels[] = {"a", "b", "c"};
  for (int i = 0; i < 3; i++) {
    lull_task_drop(lull_spawn(locker, labels[i]));
    settle();
  }
  lull_mutex_unlock(&mutex);
  printf("try_lock just after the unlock: %s\n", yes(lull_mutex_try_lock(&mutex)));
  if (lull_mutex_lock(&mutex) == 0)
    puts("root in");
  lull_mutex_unlock(&mutex);
  printf("try_lock when nobody waits: %s\n", yes(lull_mutex_try_lock(&mutex)));
  lull_mutex_unlock(&mutex);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
