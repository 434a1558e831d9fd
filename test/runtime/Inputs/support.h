// What the runtime's test programs share. Include it first.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <lull/lull.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(2)))

static inline const char *yes(bool b) { return b ? "yes" : "no"; }

static inline const char *name(int status) {
  switch (status) {
  case 0:
    return "0";
  case -EBADF:
    return "EBADF";
  case -ECANCELED:
    return "ECANCELED";
  case -EINVAL:
    return "EINVAL";
  case -EPIPE:
    return "EPIPE";
  default:
    return "unexpected";
  }
}

// Lets every other task run until it waits.
static inline void settle(void) {
  for (int i = 0; i < 10; i++)
    lull_yield();
}

static inline void *finish(lull_task *task) {
  void *result = NULL;
  REQUIRE(lull_join(task, &result) == 0);
  lull_task_drop(task);
  return result;
}

// A task that shows whether it has had a turn.
static inline void *set_flag(void *flag) {
  *(bool *)flag = true;
  return NULL;
}

// For lull_park_with.
static inline void keep(lull_waker *waker, void *slot) { *(lull_waker **)slot = waker; }

// Holds up the whole thread.
static inline void block_for(long ms) {
  struct timespec left = {0, ms * MS};
  while (nanosleep(&left, &left) != 0)
    continue;
}

static inline int64_t cpu_ms(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / MS;
}

#ifndef __wasi__
static inline void make_pair(int fds[2]) {
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds) == 0);
}
#endif

static inline void put(int fd, char byte) { REQUIRE(write(fd, &byte, 1) == 1); }

// The next byte, or the status of a wait that failed. A descriptor wait may wake spuriously.
static inline int get(int fd) {
  for (;;) {
    lull_wait readable = lull_wait_read(fd);
    int status = lull_await_any(&readable, 1);
    if (status < 0)
      return status;
    unsigned char byte;
    if (read(fd, &byte, 1) == 1)
      return byte;
  }
}
