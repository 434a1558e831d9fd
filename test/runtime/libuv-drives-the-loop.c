// A host that knows only the loop's descriptor and timeout serves timers, descriptors, other threads
// and its own wakes, without spinning, also while a task keeps its native stack.
// RUN: %cc -O0 -pthread %s -luv -o %t && %t | %check-output
// RUN: %cc -O2 -pthread %s -luv -o %t && %t | %check-output
// RUN: %cc-stacks -O2 -DKEEP_STACK -pthread %s -luv -o %t && %t | %check-output
// OUT: slept
// OUT: read u
// OUT: blocking call 0
// OUT: host completed the future
// OUT: host ticked meanwhile: yes
// OUT: host spun: no
#include "Inputs/support.h"

#include <uv.h>

static uv_poll_t readable;
static uv_timer_t due, tick;
static uv_prepare_t before_sleep;
static int fds[2], steps, ticks;
static enum { nothing, byte, completion } wanted;
static lull_future completed;

static void *block(void *arg) {
  block_for(30);
  return NULL;
}

static int wait_in_every_way(const void *left, const void *right) {
  REQUIRE(lull_sleep(30 * MS) == 0);
  puts("slept");
  wanted = byte;
  printf("read %c\n", get(fds[0]));
  // Nothing but the pool's wake may end this wait.
  uv_timer_stop(&tick);
  printf("blocking call %d\n", lull_spawn_blocking(block, NULL, NULL));
  uv_timer_again(&tick);
  wanted = completion;
  REQUIRE(lull_await(&completed) == 0);
  puts("host completed the future");
  return 0;
}

static void *guest(void *arg) {
#ifdef KEEP_STACK
  qsort((int[]){1, 2}, 2, sizeof(int), wait_in_every_way);
#else
  wait_in_every_way(NULL, NULL);
#endif
  return NULL;
}

static void step(void) {
  steps++;
  if (!lull_loop_step())
    uv_stop(uv_default_loop());
}

static void on_readable(uv_poll_t *handle, int status, int events) { step(); }

static void on_due(uv_timer_t *handle) { step(); }

static void on_before_sleep(uv_prepare_t *handle) {
  int64_t timeout = lull_loop_timeout();
  if (timeout < 0)
    uv_timer_stop(&due);
  else
    uv_timer_start(&due, on_due, (timeout + MS - 1) / MS, 0);
}

static void on_tick(uv_timer_t *handle) {
  ticks++;
  if (wanted == byte)
    put(fds[1], 'u');
  if (wanted == completion)
    lull_future_complete(&completed);
  wanted = nothing;
}

int main(void) {
  alarm(20);
  make_pair(fds);
  uv_loop_t *host = uv_default_loop();
  uv_poll_init(host, &readable, lull_loop_fd());
  uv_poll_start(&readable, UV_READABLE, on_readable);
  uv_timer_init(host, &due);
  uv_timer_init(host, &tick);
  uv_timer_start(&tick, on_tick, 10, 10);
  uv_prepare_init(host, &before_sleep);
  uv_prepare_start(&before_sleep, on_before_sleep);

  lull_task_drop(lull_spawn(guest, NULL));
  uv_run(host, UV_RUN_DEFAULT);
  printf("host ticked meanwhile: %s\n", yes(ticks >= 2));
  printf("host spun: %s\n", yes(steps > 50));
  return 0;
}
