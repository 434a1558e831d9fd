// Two tasks take turns and print "abab". With SORT, they wait beneath qsort.
#include <lull/lull.h>

#include <stdio.h>
#include <stdlib.h>

#ifndef END
#define END ""
#endif

static int take_turns(const void *letter, const void *unused) {
  (void)unused;
  for (int turn = 0; turn < 2; ++turn) {
    putchar(*(const char *)letter);
    lull_yield();
  }
  return 0;
}

static void *task(void *letters) {
#ifdef SORT
  qsort(letters, 2, 1, take_turns);
#else
  take_turns(letters, NULL);
#endif
  return NULL;
}

int main(void) {
  char first[] = "aa";
  char second[] = "bb";
  const lull_fn tasks[] = {task, task};
  void *const letters[] = {first, second};
  int status = lull_concurrent(2, tasks, letters, NULL);
  puts(END);
  return status;
}
