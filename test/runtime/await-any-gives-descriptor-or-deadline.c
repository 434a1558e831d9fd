// lull_await_any names the wait that was satisfied and moves no data; only a deadline that has
// passed is expired.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: silent peer: index 1, expired yes
// OUT: talking peer: index 0, expired no, byte k
// OUT: full socket: index 1
// OUT: drained socket: index 0
// OUT: other waits expired: read no, write no, future no, task no
// OUT: no waits: EINVAL
// OUT: descriptor that is not open: EBADF
#include "Inputs/support.h"

static int fds[2];
static char block[4096], byte;

static bool try_read(void) { return read(fds[0], &byte, 1) == 1; }
static bool try_write(void) { return write(fds[0], block, sizeof block) > 0; }

// A descriptor wait may wake spuriously, so it counts only if the transfer then works.
static int transfer(bool reading, lull_wait deadline) {
  lull_wait waits[] = {reading ? lull_wait_read(fds[0]) : lull_wait_write(fds[0]), deadline};
  for (;;) {
    int index = lull_await_any(waits, 2);
    if (index != 0 || (reading ? try_read() : try_write()))
      return index;
  }
}

static void *talk(void *arg) {
  lull_sleep(10 * MS);
  put(fds[1], 'k');
  return NULL;
}

static void *drain(void *arg) {
  lull_sleep(10 * MS);
  while (read(fds[1], block, sizeof block) > 0) {
  }
  return NULL;
}

static void *root(void *arg) {
  make_pair(fds);
  lull_wait soon = lull_deadline_after(20 * MS), late = lull_deadline_after(3600000 * MS);
  int index = transfer(true, soon);
  printf("silent peer: index %d, expired %s\n", index, yes(lull_expired(soon)));
  lull_task *talker = lull_spawn(talk, NULL);
  index = transfer(true, late);
  printf("talking peer: index %d, expired %s, byte %c\n", index, yes(lull_expired(late)), byte);

  while (try_write()) {
  }
  printf("full socket: index %d\n", transfer(false, lull_deadline_after(20 * MS)));
  lull_task *drainer = lull_spawn(drain, NULL);
  printf("drained socket: index %d\n", transfer(false, late));

  lull_future future = {0};
  lull_future_complete(&future);
  put(fds[1], 'x');
  printf("other waits expired: read %s, write %s, future %s, task %s\n",
         yes(lull_expired(lull_wait_read(fds[0]))), yes(lull_expired(lull_wait_write(fds[0]))),
         yes(lull_expired(lull_wait_future(&future))), yes(lull_expired(lull_wait_task(talker))));
  finish(talker);
  finish(drainer);

  printf("no waits: %s\n", name(lull_await_any(&late, 0)));
  close(900);
  lull_wait bad[] = {late, lull_wait_read(900)};
  printf("descriptor that is not open: %s\n", name(lull_await_any(bad, 2)));
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
