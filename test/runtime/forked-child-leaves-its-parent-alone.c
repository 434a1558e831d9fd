// A forked child has a poller and signal subscriptions of its own.
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: the child closed a descriptor; the parent read a
// OUT: the child's inherited wait ended; the parent read c
// OUT: the child took its signal; the parent saw one: no
#include "Inputs/support.h"

#include <signal.h>
#include <sys/wait.h>

static int fds[2];

static void *read_byte(void *arg) { return (void *)(intptr_t)get(fds[0]); }

static lull_task *start_reader(void) {
  lull_task *reader = lull_spawn(read_byte, NULL);
  settle();
  return reader;
}

static int feed(lull_task *reader, char byte) {
  put(fds[1], byte);
  lull_wait waits[] = {lull_wait_task(reader), lull_deadline_after(20000 * MS)};
  REQUIRE(lull_await_any(waits, 2) == 0);
  return (int)(intptr_t)finish(reader);
}

static void reap(void) {
  int status;
  REQUIRE(wait(&status) > 0 && status == 0);
}

int main(void) {
  make_pair(fds);
  lull_task *reader = start_reader();
  if (fork() == 0)
    _exit(lull_close(fds[0]));
  reap();
  printf("the child closed a descriptor; the parent read %c\n", feed(reader, 'a'));

  reader = start_reader();
  if (fork() == 0)
    _exit(feed(reader, 'b') != 'b');
  reap();
  printf("the child's inherited wait ended; the parent read %c\n", feed(reader, 'c'));

  lull_signal *stop;
  REQUIRE(lull_signal_open(&stop, SIGTERM) == 0);
  pid_t child = fork();
  if (child == 0) {
    lull_wait waits[] = {lull_wait_signal(stop), lull_deadline_after(20000 * MS)};
    _exit(lull_await_any(waits, 2));
  }
  REQUIRE(child > 0 && kill(child, SIGTERM) == 0);
  reap();
  printf("the child took its signal; the parent saw one: %s\n", yes(lull_signal_take(stop)));
  lull_signal_close(stop);
}
