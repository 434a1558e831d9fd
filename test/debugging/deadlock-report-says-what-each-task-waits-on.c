// The report gives each stuck task's name, the subject of its wait and its backtrace.
// RUN: %cc -O0 -g %s -o %t && not --crash %t 2>&1 | FileCheck %s --check-prefixes=CHECK,LINES -DINLINED=
// RUN: %cc -O2 -g %s -o %t && not --crash %t 2>&1 | FileCheck %s --check-prefixes=CHECK,LINES '-DINLINED= (inlined)'
// RUN: %cc -O2 %s -o %t && not --crash %t 2>&1 | FileCheck %s --check-prefixes=CHECK,BARE
#include <lull/lull.h>

static lull_future future;
static lull_mutex held, orphaned;
static lull_semaphore semaphore;
static lull_channel *full, *empty;
static lull_task *holder;
static volatile int ended;

// CHECK:      lull: deadlock
// CHECK:      1 waiting for a group:
// CHECK-NEXT:   task 0x{{[0-9a-f]+}}: group 0x{{.*}} of 1, the oldest task [[CHILD:0x[0-9a-f]+]] "child"{{$}}
// CHECK:          in lull_concurrent
// CHECK-NEXT:     in main

// CHECK:      1 waiting for a future:
// CHECK-NEXT:   task [[HOLDER:0x[0-9a-f]+]] "holder": future [[FUTURE:0x[0-9a-f]+]]{{$}}
// LINES-NEXT:     in wait_for_future at {{.*}}waits-on.c:[[#@LINE+2]][[INLINED]]{{$}}
static void wait_for_future(void) {
  ended += lull_await(&future);
  ended++;
}

static void *hold(void *arg) {
  ended = lull_mutex_lock(&held);
  // LINES-NEXT:   in hold at {{.*}}waits-on.c:[[#@LINE+2]]{{$}}
  // BARE-NEXT:    in hold{{$}}
  wait_for_future();
  return NULL;
}

// CHECK:      2 waiting for a mutex:
// CHECK-NEXT:   "locker": mutex 0x{{.*}}, held by task [[HOLDER]] "holder"{{$}}
// CHECK-NEXT:   "late locker": mutex 0x{{.*}}, held by a task that has finished{{$}}
// CHECK-NEXT:     in lock
static void *lock(void *mutex) {
  ended = lull_mutex_lock(mutex);
  return NULL;
}

// CHECK:      1 waiting to send:
// CHECK-NEXT:   "sender": channel 0x{{.*}}, holding 2 of 2{{$}}
static void *send_items(void *arg) {
  while (lull_channel_send(full, NULL) == 0)
    continue;
  return NULL;
}

// CHECK:      1 waiting to receive:
// CHECK-NEXT:   "receiver": channel 0x{{.*}}, holding 0 of 5{{$}}
static void *receive(void *arg) {
  ended = lull_channel_recv(empty, NULL);
  return NULL;
}

// CHECK:      1 waiting on a park:
// CHECK-NEXT:   "a \"quoted\"\u000a\u001b[2J \\ é \ufffd name": park 0x{{.*}} with 2 wakers{{$}}
static void *park(void *arg) {
  lull_park *place = lull_park_new();
  ended = lull_waker_clone(lull_park_waker(place)) != NULL;
  ended = lull_park_wait(place);
  return NULL;
}

// CHECK:      1 waiting for a task:
// CHECK-NEXT:   "joiner" (cancelled, but shielded): task [[HOLDER]] "holder"{{$}}
static void *join(void *self) {
  lull_shield_begin();
  lull_cancel(*(lull_task **)self);
  ended = lull_join(holder, NULL);
  return NULL;
}

// CHECK:      1 waiting for one of several:
// CHECK-NEXT:   "chooser": future [[FUTURE]]; or nothing; or task [[HOLDER]] "holder"{{$}}
// CHECK:          in choose
static void *choose(void *arg) {
  lull_wait waits[] = {lull_wait_future(&future), lull_wait_never(), lull_wait_task(holder)};
  ended = lull_await_any(waits, 3);
  return NULL;
}

// CHECK:      1 waiting for a semaphore:
// CHECK-NEXT:   task [[CHILD]] "child": semaphore 0x
static void *child(void *arg) {
  lull_task_set_name(NULL, "child");
  ended = lull_semaphore_acquire(&semaphore);
  return NULL;
}

static lull_task *start(const char *name, lull_fn fn, void *arg) {
  lull_task *task = lull_spawn(fn, arg);
  lull_task_set_name(task, name);
  return task;
}

int main(void) {
  static lull_task *joiner;
  full = lull_channel_new(0, 2);
  empty = lull_channel_new(0, 5);
  start("ends with the lock", lock, &orphaned);
  holder = start("holder", hold, NULL);
  start("locker", lock, &held);
  start("late locker", lock, &orphaned);
  start("sender", send_items, NULL);
  start("receiver", receive, NULL);
  start("a \"quoted\"\n\x1b[2J \\ é \xff name", park, NULL);
  joiner = start("joiner", join, &joiner);
  start("chooser", choose, NULL);
  ended = lull_concurrent(1, (lull_fn[]){child}, NULL, NULL);
  return 0;
}
