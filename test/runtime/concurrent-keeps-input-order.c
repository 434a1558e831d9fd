// lull_concurrent interleaves its children, waits for all, and gives results in input order, not
// finishing order.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: 3 step 1
// OUT: 1 step 1
// OUT: 2 step 1
// OUT: 3 step 2
// OUT: 1 done
// OUT: 2 step 2
// OUT: 3 step 3
// OUT: 2 done
// OUT: 3 done
// OUT: status 0, results 30 10 20
#include "Inputs/support.h"

static void *steps(void *arg) {
  int count = (int)(intptr_t)arg;
  for (int step = 1; step <= count; step++) {
    printf("%d step %d\n", count, step);
    lull_yield();
  }
  printf("%d done\n", count);
  return (void *)(intptr_t)(10 * count);
}

static void *root(void *arg) {
  const lull_fn fns[] = {steps, steps, steps};
  void *const args[] = {(void *)3, (void *)1, (void *)2};
  void *results[3] = {0};
  printf("status %d, results", lull_concurrent(3, fns, args, results));
  for (int i = 0; i < 3; i++)
    printf(" %d", (int)(intptr_t)results[i]);
  puts("");
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
