// A park whose only waker was dropped is reported, not hung, once the tasks that can still run have
// finished.
// RUN: %cc -O0 %s -o %t && not --crash %t 2>%t.err | %check-output
// RUN: FileCheck %s --check-prefix=ERR <%t.err
// RUN: %cc -O2 %s -o %t && not --crash %t 2>%t.err | %check-output
// RUN: FileCheck %s --check-prefix=ERR <%t.err
// OUT: parking
// OUT: the other task finished
// ERR: lull: deadlock
#include "Inputs/support.h"

static void say(const char *line) {
  puts(line);
  fflush(stdout);
}

static void drop(lull_waker *waker, void *ctx) { lull_waker_drop(waker); }

static void *sleeper(void *arg) {
  lull_sleep(20 * MS);
  say("the other task finished");
  return NULL;
}

static void *root(void *arg) {
  lull_task_drop(lull_spawn(sleeper, NULL));
  say("parking");
  lull_park_with(drop, NULL);
  say("woken by nobody");
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
