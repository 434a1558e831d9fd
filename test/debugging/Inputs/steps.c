// Valid as C and as C++. The tests name its lines.
#include <lull/lull.h>

#define APART __attribute__((noinline, disable_tail_calls))
typedef struct {
  long a, b, c, d;
} Big;
volatile long sink = 2;

APART static int leaf(int x) {
  sink = x;
  lull_yield();
  sink = x + 1;
  return x + 2;
}

APART long external(int n, Big big) {
  for (int i = 0; i < n; i++) {
    sink = i;
    sink = leaf(10 * (i + 1));
  }
  return big.c + n;
}

APART static void *other(void *argument) {
  sink = (long)argument;
  sink = leaf((int)(long)argument);
  return argument;
}

int main(void) {
  Big big = {1, 2, 3, 4};
  lull_task_drop(lull_spawn(other, (void *)77));
  sink = external((int)sink, big);
  sink = (long)other((void *)88);
  return 0;
}
