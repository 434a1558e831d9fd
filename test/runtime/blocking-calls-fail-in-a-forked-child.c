// The child has none of the pool's threads, so calls that were running or queued end there.
// RUN: %cc -O2 -pthread %s -o %t && %t | %check-output
// OUT: child: running lost, queued lost, cancelled lost, new 7
// OUT: parent: running 1, queued 2, cancelled 3, new 7
#include "Inputs/support.h"

#include <semaphore.h>
#include <sys/wait.h>

static sem_t started, released;

static void *hold(void *value) {
  sem_post(&started);
  sem_wait(&released);
  sem_post(&released);
  return value;
}

static void *call(void *value) {
  void *result = NULL;
  intptr_t status = lull_spawn_blocking(hold, value, &result);
  return status ? (void *)status : result;
}

static void show(const char *name, lull_task *task) {
  intptr_t value = (intptr_t)finish(task);
  if (value == -EOWNERDEAD)
    printf(" %s lost,", name);
  else
    printf(" %s %d,", name, (int)value);
}

int main(void) {
  sem_init(&started, 0, 0);
  sem_init(&released, 0, 0);
  lull_set_blocking_limit(1);
  lull_task *running = lull_spawn(call, (void *)1);
  lull_task *queued = lull_spawn(call, (void *)2);
  lull_task *cancelled = lull_spawn(call, (void *)3);
  settle();
  sem_wait(&started);

  pid_t child = fork();
  int status = 0;
  if (child == 0)
    lull_cancel(cancelled);
  else
    REQUIRE(wait(&status) == child && status == 0);
  sem_post(&released);
  printf("%s:", child ? "parent" : "child");
  show("running", running);
  show("queued", queued);
  show("cancelled", cancelled);
  printf(" new %d\n", (int)(intptr_t)call((void *)7));
}
