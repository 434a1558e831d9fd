// A waker counts only while a thread exists that could fire it, and idle pool threads are none.
// RUN: %cc -O1 -pthread %s -o %t
// DEFINE: %{deadlocks} = 2>&1 | grep '^lull: deadlock'
// RUN: not --crash %t alone %{deadlocks}
// RUN: not --crash %t idle-pool %{deadlocks}
// RUN: not --crash %t thread-ends %{deadlocks}
// RUN: not --crash %t thread-drops %{deadlocks}
// RUN: not --crash %t future-beside-thread %{deadlocks}
// RUN: %t thread-wakes
#include "Inputs/support.h"

#include <pthread.h>

static const char *scenario;

static bool is(const char *word) { return strcmp(scenario, word) == 0; }

static void *hold(void *waker) {
  // Longer than the loop waits before it first counts the threads.
  block_for(150);
  if (is("thread-ends"))
    return NULL;
  if (is("thread-wakes"))
    lull_waker_wake(waker);
  if (waker)
    lull_waker_drop(waker);
  pause();
  return NULL;
}

static void start_holder(lull_waker *waker, void *unused) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, hold, waker) == 0);
}

int main(int argc, char **argv) {
  alarm(20);
  scenario = argv[1];
  static lull_waker *kept;
  static lull_future never;
  static bool ran;
  if (is("idle-pool"))
    REQUIRE(lull_spawn_blocking(set_flag, &ran, NULL) == 0 && ran);
  if (is("alone") || is("idle-pool"))
    return lull_park_with(keep, &kept);
  if (!is("future-beside-thread"))
    return lull_park_with(start_holder, NULL);
  start_holder(NULL, NULL);
  return lull_await(&never);
}
