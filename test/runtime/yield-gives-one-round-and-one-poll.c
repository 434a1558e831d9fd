// One yield is one round and one poll, with no timer: a descriptor that was ready before the yield
// has had its task queued by the end of it, so that task has run by the end of a second yield.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: alone: 20000 yields returned 0
// OUT: 100 yields gave the other task 100 turns
// OUT: 100 of 100 bytes were read within two yields
#include "Inputs/support.h"

static int fds[2], turns, bytes;
static bool stop;

static void *counter(void *arg) {
  for (; !stop; lull_yield())
    turns++;
  return NULL;
}

static void *reader(void *arg) {
  while (bytes < 100 && get(fds[0]) == 'x')
    bytes++;
  return NULL;
}

static void *root(void *arg) {
  int status = 0;
  for (int i = 0; i < 20000; i++)
    status |= lull_yield();
  printf("alone: 20000 yields returned %d\n", status);

  lull_task *task = lull_spawn(counter, NULL);
  for (int i = 0; i < 100; i++)
    lull_yield();
  printf("100 yields gave the other task %d turns\n", turns);
  stop = true;
  finish(task);

  make_pair(fds);
  task = lull_spawn(reader, NULL);
  int prompt = 0;
  for (int sent = 1; sent <= 100; sent++) {
    settle();
    put(fds[1], 'x');
    lull_yield();
    lull_yield();
    prompt += bytes == sent;
  }
  printf("%d of 100 bytes were read within two yields\n", prompt);
  finish(task);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
