// A million awaits in a loop, and suspending and resuming a chain 10,000 deep, reach no deeper into
// the native stack than the same calls do when nothing suspends.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: loop: constant
// OUT: chain: 50005000, resumed within 1 KiB of the task's start
#include <lull/lull.h>

#include <stdio.h>

static uintptr_t deepest;
static lull_future ready;

__attribute__((noinline)) static void note_depth(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  deepest = here < deepest ? here : deepest;
}

__attribute__((noinline)) static long step(long turn) {
  turn % 2 ? lull_await(&ready) : lull_yield();
  note_depth();
  return 1;
}

static uintptr_t depth_of_loop(long turns) {
  deepest = UINTPTR_MAX;
  for (long turn = 0; turn < turns;)
    turn += step(turn);
  return deepest;
}

__attribute__((noinline)) static long descend(long depth) {
  if (depth == 0)
    return lull_yield();
  long below = descend(depth - 1);
  note_depth();
  return below + depth;
}

static void *root(void *unused) {
  lull_future_complete(&ready);
  uintptr_t few = depth_of_loop(4);
  printf("loop: %s\n", depth_of_loop(1000000) + 256 >= few ? "constant" : "grows");

  deepest = UINTPTR_MAX;
  note_depth();
  uintptr_t start = deepest;
  long sum = descend(10000);
  printf("chain: %ld, resumed %s 1 KiB of the task's start\n", sum,
         start - deepest < 1024 ? "within" : "beyond");
  return unused;
}

int main(void) { lull_run(root, NULL); }
