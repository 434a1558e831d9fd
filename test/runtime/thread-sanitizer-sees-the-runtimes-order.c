// The installed runtime is not instrumented, yet what a wake, a blocking call, a shared channel or a
// signal orders is no race. What nothing orders still is.
// RUN: %cc -O1 -g -fsanitize=thread -pthread %s -o %t
// RUN: %t 2>&1 | %check-output
// RUN: not %t race 2>&1 | grep 'ThreadSanitizer: data race'
// OUT: 300 increments
#include "Inputs/support.h"

#include <pthread.h>
#include <signal.h>

static int plain;
static bool races, raced;
static lull_shared_channel *there, *back;

static void *increment(void *arg) {
  plain++;
  return NULL;
}

static void *serve(void *arg) {
  lull_waker *waker;
  while (lull_shared_channel_recv(there, &waker) == 0) {
    plain++;
    if (!waker) {
      REQUIRE(lull_shared_channel_send(back, NULL) == 0);
      continue;
    }
    lull_waker_wake(waker);
    lull_waker_drop(waker);
    if (races) {
      plain++;
      __atomic_store_n(&raced, true, __ATOMIC_RELAXED);
    }
  }
  raise(SIGUSR1);
  return NULL;
}

static void post(lull_waker *waker, void *unused) {
  REQUIRE(lull_shared_channel_try_send(there, &waker) == 0);
}

int main(int argc, char **argv) {
  races = argc > 1;
  there = lull_shared_channel_new(sizeof(lull_waker *), 1);
  back = lull_shared_channel_new(0, 0);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, serve, NULL) == 0);
  lull_signal *signal;
  REQUIRE(lull_signal_open(&signal, SIGUSR1) == 0);
  for (int i = 0; i < 100; i++) {
    // From here on, the loop sleeps in its poller.
    if (i == 50)
      REQUIRE(lull_loop_fd() >= 0);
    REQUIRE(lull_park_with(post, NULL) == 0);
    while (races && !__atomic_load_n(&raced, __ATOMIC_RELAXED))
      sched_yield();
    REQUIRE(lull_spawn_blocking(increment, NULL, NULL) == 0);
    post(NULL, NULL);
    REQUIRE(lull_shared_channel_recv(back, NULL) == 0);
  }
  printf("%d increments\n", plain);
  lull_shared_channel_close(there);
  REQUIRE(lull_signal_wait(signal) == 0);
  lull_signal_close(signal);
  pthread_join(thread, NULL);
  lull_shared_channel_free(there);
  lull_shared_channel_free(back);
  return 0;
}
