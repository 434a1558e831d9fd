// Sleeps overlap, are never early and leave the processor idle. Timers that are due together run by
// deadline, then by age.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: 100 sleeps of 300 ms: 0 early
// OUT: loop slept: yes
// OUT: order: cebda
#include "Inputs/support.h"

static lull_wait deadlines[3];
static const int deadline_of[5] = {2, 1, 0, 1, 0};
static char order[6];
static int early, woken;

static void *sleeper(void *arg) {
  int64_t start = lull_now();
  int status = lull_sleep(300 * MS);
  early += status != 0 || lull_now() - start < 300 * MS;
  return NULL;
}

static void *timed(void *arg) {
  intptr_t i = (intptr_t)arg;
  lull_await_any(&deadlines[deadline_of[i]], 1);
  order[woken++] = (char)('a' + i);
  return NULL;
}

// False if the machine was so slow that a deadline passed before every task was waiting.
static bool expire_together(void) {
  lull_task *tasks[5];
  woken = 0;
  for (int i = 0; i < 3; i++)
    deadlines[i] = lull_deadline_after((50 + 5 * i) * MS);
  for (intptr_t i = 0; i < 5; i++)
    tasks[i] = lull_spawn(timed, (void *)i);
  settle();
  bool in_time = !lull_expired(deadlines[0]);
  block_for(70);
  for (int i = 0; i < 5; i++)
    finish(tasks[i]);
  return in_time;
}

static void *root(void *arg) {
  lull_task *tasks[100];
  int64_t before = cpu_ms();
  for (int i = 0; i < 100; i++)
    tasks[i] = lull_spawn(sleeper, NULL);
  for (int i = 0; i < 100; i++)
    finish(tasks[i]);
  int64_t used = cpu_ms() - before;
  printf("100 sleeps of 300 ms: %d early\n", early);
  printf("loop slept: %s\n", yes(used < 100));

  while (!expire_together()) {
  }
  printf("order: %s\n", order);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
