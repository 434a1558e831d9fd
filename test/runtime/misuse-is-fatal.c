// Misuse and impossible sizes abort with a message that starts "lull:".
// RUN: %cc -O1 %s -o %t
// DEFINE: %{dies} = not --crash %t
// RUN: %{dies} unlock 2>&1 | grep '^lull: .*mutex that is not locked'
// RUN: %{dies} free-channel 2>&1 | grep '^lull: lull_channel_free was called while a task waits'
// RUN: %{dies} free-shared 2>&1 | grep '^lull: lull_shared_channel_free was called while a task'
// RUN: %{dies} huge-channel 2>&1 | grep '^lull: out of memory'
// RUN: %{dies} drop-park 2>&1 | grep '^lull: a park was released while a task waits'
// RUN: %{dies} permits 2>&1 | grep '^lull: .*permits overflows'
// RUN: %{dies} run 2>&1 | grep '^lull: lull_run was called inside a task'
// RUN: %{dies} step 2>&1 | grep '^lull: lull_loop_step was called inside a task'
// RUN: %{dies} shield 2>&1 | grep '^lull: lull_shield_end'
// RUN: %{dies} no-threads 2>&1 | grep '^lull: .*at least one thread'
// RUN: %{dies} close-twice 2>&1 | grep '^lull: a socket was closed or released twice'
#include "Inputs/support.h"

static void *receive(void *channel) { return (void *)(intptr_t)lull_channel_recv(channel, NULL); }

static void *receive_shared(void *channel) {
  return (void *)(intptr_t)lull_shared_channel_recv(channel, NULL);
}

static void *wait_on(void *park) { return (void *)(intptr_t)lull_park_wait(park); }

static void *with_waiter(lull_fn waiter, void *subject) {
  lull_task_drop(lull_spawn(waiter, subject));
  settle();
  return subject;
}

static void close_twice(void) {
  int fds[2];
  make_pair(fds);
  lull_socket *socket;
  REQUIRE(lull_socket_adopt(&socket, fds[0]) == 0);
  lull_socket_close(socket);
  lull_socket_close(socket);
}

static void *root(void *misuse) {
#define ON(word) if (strcmp(misuse, word) == 0)
  ON("unlock") lull_mutex_unlock(&(lull_mutex){0});
  ON("free-channel") lull_channel_free(with_waiter(receive, lull_channel_new(0, 0)));
  ON("free-shared")
  lull_shared_channel_free(with_waiter(receive_shared, lull_shared_channel_new(0, 0)));
  ON("huge-channel") lull_channel_free(lull_channel_new(8, SIZE_MAX / 4));
  ON("drop-park") lull_park_drop(with_waiter(wait_on, lull_park_new()));
  ON("permits") lull_semaphore_release(&(lull_semaphore){.permits = 1}, SIZE_MAX);
  ON("run") lull_run(set_flag, &(bool){false});
  ON("step") lull_loop_step();
  ON("shield") lull_shield_end();
  ON("no-threads") lull_set_blocking_limit(0);
  ON("close-twice") close_twice();
  exit(0);
}

int main(int argc, char **argv) { return lull_run(root, argv[1]) != NULL; }
