// The pools shrink when the last task of a burst ends, but not from under a block that is in use.
// RUN: %cc -O1 -fsanitize=address %s -o %t && %t | %check-output
// OUT: still here
#include <lull/lull.h>

#include <stdio.h>
#include <string.h>

static void *child(void *unused) { return unused; }

static void *burst(void *unused) {
  for (int i = 0; i < 100000; i++)
    lull_task_drop(lull_spawn(child, NULL));
  return strcpy(lull_allocate(16), "still here");
}

int main(void) {
  char *text = lull_run(burst, NULL);
  puts(text);
  lull_release(text, 16);
}
