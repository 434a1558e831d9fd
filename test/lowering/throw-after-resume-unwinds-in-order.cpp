// An exception thrown after a resume passes through the suspended callers, runs their destructors
// innermost first, skips a handler of another type, and reaches the right one.
// RUN: %cxx -O0 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: b a c d e, then failure 10
// OUT: task 2: b a c d e, then failure 20
// OUT: task 1: b a c d e, then failure 11
// OUT: task 2: b a c d e, then failure 21
#include "Inputs/interleave.h"

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>

struct Note {
  ~Note() { log += name; }
  std::string &log;
  const char *name;
};

__attribute__((noinline)) static int fail(std::string &log, int id) {
  Note first{log, " a"};
  lull_yield();
  Note second{log, " b"};
  if (id)
    throw std::runtime_error("failure " + std::to_string(id));
  return 0;
}

__attribute__((noinline)) static int no_cleanup(std::string &log, int id) {
  return fail(log, id) + 1;
}

__attribute__((noinline)) static int wrong_handler(std::string &log, int id) {
  Note outer{log, " d"};
  try {
    Note inner{log, " c"};
    return no_cleanup(log, id);
  } catch (const std::logic_error &) {
    log += " wrong";
    return -1;
  }
}

static void work(int id) {
  for (int attempt = 0; attempt < 2; attempt++) {
    std::string log;
    try {
      Note last{log, " e"};
      wrong_handler(log, id * 10 + attempt);
      log += " unreachable";
    } catch (const std::runtime_error &error) {
      printf("task %d:%s, then %s\n", id, log.c_str(), error.what());
    }
  }
}
