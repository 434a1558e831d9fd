// A function that waits and cannot be lowered.
#include <lull/lull.h>

#include <setjmp.h>

int main(void) {
  jmp_buf place;
  return setjmp(place) ? 1 : lull_yield();
}
