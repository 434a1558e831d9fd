/* Three cooks share one thread. Each is ordinary blocking code; Lull makes it a state machine. */
#include <lull/lull.h>
#include <stdio.h>

enum { MILLISECOND = 1000 * 1000, DISHES = 3 };

struct dish {
  const char *name;
  int milliseconds;
};

static void *cook(void *argument) {
  const struct dish *dish = argument;
  printf("start the %s (%d ms)\n", dish->name, dish->milliseconds);
  lull_sleep((int64_t)dish->milliseconds * MILLISECOND); /* The others run meanwhile. */
  printf("the %s is ready\n", dish->name);
  return NULL;
}

int main(void) {
  struct dish dishes[DISHES] = {{"soup", 300}, {"toast", 100}, {"tea", 200}};
  lull_task *cooks[DISHES];
  int64_t began = lull_now();

  for (int i = 0; i < DISHES; ++i)
    cooks[i] = lull_spawn(cook, &dishes[i]);
  for (int i = 0; i < DISHES; ++i) {
    lull_join(cooks[i], NULL);
    lull_task_drop(cooks[i]);
  }
  printf("600 ms of waiting took %d ms on one thread\n", (int)((lull_now() - began) / MILLISECOND));
}
