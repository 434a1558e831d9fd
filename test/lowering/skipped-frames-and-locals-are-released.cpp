// Frames and pinned locals that an exception or a longjmp skips are released before long, whoever
// catches it, and a live caller's pinned local never is.
// RUN: clang++ -O1 -c %S/Inputs/unlowered.cpp -o %t.o
// RUN: %cxx-stacks -O0 %s %t.o -o %t && %t | %check-output
// RUN: %cxx-stacks -O2 %s %t.o -o %t && %t | %check-output
// RUN: %cxx-stacks -O2 %general %s %t.o -o %t && %t | %check-output
// OUT: lowered handler: 2000 caught, flat
// OUT: unlowered handler: 2000 caught, flat
// OUT: unlowered frame between: 2000 caught, flat
// OUT: longjmp: 2000 caught, flat
// OUT: longjmp, then a live local: 2000 caught, flat
// OUT: left 0
#include <lull/lull.h>

#include <cstdio>
#include <cstring>

extern "C" {
int catch_int(void (*function)(int), int argument);
int protect(void (*function)(int), int argument);
void escape(int code);
void pass_through(void (*function)(int), int argument);
}

enum { waits = 1, jumps = 2 };

[[gnu::noinline]] static void dig(int depth, int how) {
  char buffer[200];
  std::memset(buffer, depth, sizeof buffer);
  __asm__ volatile("" : : "r"(buffer) : "memory");
  if (depth > 0)
    dig(depth - 1, how);
  if (how & waits)
    lull_yield();
  if (how & jumps)
    escape(1);
  else
    throw 1;
}

static void fail(int how) { dig(3, how); }

static int catch_here(int how) {
  try {
    fail(how);
    return 0;
  } catch (int code) {
    return code;
  }
}

static int catch_beyond_unlowered(int how) {
  try {
    pass_through(fail, how);
    return 0;
  } catch (int code) {
    return code;
  }
}

// Its local is pinned above what the longjmp left, and deeper in the stack than the next call.
[[gnu::noinline]] static int hold_local(int depth, int how) {
  char mine[200];
  std::memset(mine, 77, sizeof mine);
  __asm__ volatile("" : : "r"(mine) : "memory");
  int intact = depth > 0 ? hold_local(depth - 1, how) : 1;
  if (depth == 0 && (how & waits))
    lull_yield();
  intact *= protect(fail, jumps);
  __asm__ volatile("" : : "r"(mine) : "memory");
  return intact * (mine[0] == 77 && mine[199] == 77);
}

template <class Attempt> static void repeat(const char *name, Attempt attempt) {
  int caught = 0;
  for (int turn = 0; turn < 2000; turn++) {
    caught += attempt(turn % 3 == 0 ? waits : 0);
    if (turn % 5 == 0)
      lull_yield();
  }
  std::printf("%s: %d caught, %s\n", name, caught,
              lull_read_counters().frame_bytes < 16384 ? "flat" : "grows");
}

static void *root(void *unused) {
  repeat("lowered handler", [](int how) { return catch_here(how); });
  repeat("unlowered handler", [](int how) { return catch_int(fail, how); });
  repeat("unlowered frame between", [](int how) { return catch_beyond_unlowered(how); });
  repeat("longjmp", [](int how) { return protect(fail, how | jumps); });
  repeat("longjmp, then a live local",
         [](int how) { return protect(fail, jumps) * hold_local(8, how); });
  return unused;
}

int main() {
  lull_run(root, nullptr);
  std::printf("left %zu\n", lull_read_counters().frame_bytes);
}
