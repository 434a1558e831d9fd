// A program with no timer and no descriptor wait links no clock and no poller, and its rounds make no
// system call. Each of the two comes only with a wait that needs it.
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: llvm-nm -u %t | not grep -E 'clock_|poll|eventfd|pthread_create|sigaction|socket'
// RUN: %cc -O2 -DEXTRA='lull_sleep(1)' %s -o %t && llvm-nm -u %t >%t.symbols
// RUN: grep clock_gettime %t.symbols && not grep poll %t.symbols
// RUN: %cc -O2 -DEXTRA='lull_wait_read(0)' %s -o %t && llvm-nm -u %t >%t.symbols
// RUN: grep poll %t.symbols && not grep clock_ %t.symbols
// OUT: 1000 rounds with no system call
#include "Inputs/support.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static lull_channel *channel;
static lull_mutex mutex;
static lull_future never;
static lull_waker *parked;

static void *wait_on_park(void *arg) {
  lull_park *park = lull_park_new();
  parked = lull_park_waker(park);
  lull_wait waits[] = {lull_wait_future(&never), lull_wait_park(park)};
  REQUIRE(lull_await_any(waits, 2) == 1);
  lull_park_drop(park);
  return NULL;
}

static void *relay(void *arg) {
  REQUIRE(lull_channel_recv(channel, NULL) == 0 && lull_mutex_lock(&mutex) == 0);
  lull_waker_wake(parked);
  lull_waker_drop(parked);
  lull_mutex_unlock(&mutex);
  return NULL;
}

static void *send_one(void *arg) {
  lull_yield();
  REQUIRE(lull_channel_send(channel, NULL) == 0);
  return NULL;
}

static void use_everything(void) {
  REQUIRE(lull_concurrent(3, (lull_fn[]){wait_on_park, relay, send_one}, NULL, NULL) == 0);
}

// From here on, any system call but write and exit kills the process.
static void forbid_system_calls(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(void) {
#ifdef EXTRA
  EXTRA;
#endif
  channel = lull_channel_new(0, 0);
  use_everything();
  forbid_system_calls();
  for (int i = 0; i < 1000; i++)
    use_everything();
  static const char line[] = "1000 rounds with no system call\n";
  _exit(write(STDOUT_FILENO, line, sizeof line - 1) < 0);
}
