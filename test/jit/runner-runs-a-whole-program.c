// Arguments, the exit status, constructors, exit handlers and thread-locals, also without PIC.
// RUN: %emit-ir %s -o %t.ll
// RUN: for level in 0 1 2 3; do \
// RUN:   (lull-run -O$level %t.ll 'two words' -O9 || echo status $?) | %check-output || exit 1; \
// RUN: done
// RUN: %emit-ir -fno-pic -DEXIT %s -o %t.ll
// RUN: (lull-run %t.ll 'two words' -O9 || echo status $?) | %check-output
// OUT: constructor
// OUT: two words
// OUT: -O9
// OUT: exit handler
// OUT: status 43
#include <lull/lull.h>

#include <stdio.h>
#include <stdlib.h>

_Thread_local int status = 40;

static void at_exit(void) { puts("exit handler"); }

__attribute__((constructor)) static void construct(void) {
  fputs("constructor\n", stdout);
  atexit(at_exit);
}

int main(int count, char **words) {
  while (*++words) {
    lull_sleep(1000);
    puts(*words);
  }
#ifdef EXIT
  exit(status + count);
#endif
  return status + count;
}
