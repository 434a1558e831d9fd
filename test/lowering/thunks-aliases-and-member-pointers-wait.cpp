// Thunks, member pointers, aliases and a function that never returns all reach code that waits, and
// a function has one address wherever it is taken.
// RUN: %cxx -O0 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: thunk 21, member 21 31, alias 2, equal yes, ended 1
// OUT: task 2: thunk 22, member 22 32, alias 3, equal yes, ended 2
#include "Inputs/interleave.h"

#include <cstdio>

struct First {
  virtual int first(int) { return 0; }
  long padding = 10;
};

struct Second {
  virtual int second(int) { return 0; }
};

struct Both : First, Second {
  int second(int id) override { return lull_yield() + int(2 * padding) + id; }
  int plain(int id) { return lull_yield() + int(3 * padding) + id; }
};

extern "C" int successor(int value) { return lull_yield() + value + 1; }
extern "C" int next(int value) __attribute__((alias("successor")));

[[noreturn, gnu::noinline]] static void end_later(int id) {
  lull_yield();
  throw id;
}

static void work(int id) {
  Both both;
  Second *volatile base = &both;
  int (Both::*volatile members[])(int) = {&Both::second, &Both::plain};
  int (*volatile names[])(int) = {successor, next};
  int thunk = base->second(id);
  int virtual_member = (both.*members[0])(id);
  int plain_member = (both.*members[1])(id);
  int aliased = next(id);
  try {
    end_later(id);
  } catch (int ended) {
    std::printf("task %d: thunk %d, member %d %d, alias %d, equal %s, ended %d\n", id, thunk,
                virtual_member, plain_member, aliased, names[0] == names[1] ? "yes" : "no", ended);
  }
}
