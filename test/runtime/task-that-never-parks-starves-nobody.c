// While one task only ever yields, a timer, a descriptor and a finished task each still give their
// waiter a turn.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: timer fired
// OUT: read x
// OUT: joined the reader
// OUT: busy task stopped
#include "Inputs/support.h"

static int fds[2];
static bool stop;

static void *busy(void *arg) {
  while (!stop)
    lull_yield();
  puts("busy task stopped");
  return NULL;
}

static void *reader(void *arg) {
  printf("read %c\n", get(fds[0]));
  return NULL;
}

static void *root(void *arg) {
  make_pair(fds);
  lull_task_drop(lull_spawn(busy, NULL));
  lull_task *task = lull_spawn(reader, NULL);
  lull_sleep(10 * MS);
  puts("timer fired");
  put(fds[1], 'x');
  finish(task);
  puts("joined the reader");
  stop = true;
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
