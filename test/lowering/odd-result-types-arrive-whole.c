// A result of any type reaches a caller that was suspended while its callee worked it out.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: 0 -101 65001 1.25 -0 9223372036854775809
// OUT: task 1: abc1:def1 (1 -1.5) (0.125 -1) (250 1 128) (1 -2)
// OUT: task 2: 1 -102 65002 2.25 -0 9223372036854775810
// OUT: task 2: abc2:def2 (2 -3) (0.25 -2) (250 2 128) (2 -2)
#include "Inputs/interleave.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct two_floats {
  float x, y;
};
struct mixed {
  double weight;
  long count;
};
struct three_bytes {
  unsigned char r, g, b;
};

#define LATE(type, name, ...)                                                                      \
  __attribute__((noinline)) type name(int id) {                                                    \
    lull_yield();                                                                                  \
    return __VA_ARGS__;                                                                            \
  }

LATE(bool, is_even, id % 2 == 0)
LATE(signed char, negative_byte, (signed char)(-100 - id))
LATE(unsigned short, large_short, (unsigned short)(65000 + id))
LATE(float, quarter, id + 0.25f)
LATE(double, negative_zero, -0.0 * id)
LATE(long double, past_double, 0x1p63L + id)
LATE(unsigned __int128, both_halves, (unsigned __int128)(0xABC0 + id) << 64 | (0xDEF0 + id))
LATE(struct two_floats, point, (struct two_floats){id, -1.5f * id})
LATE(struct mixed, tally, (struct mixed){id / 8.0, -id})
LATE(struct three_bytes, colour, (struct three_bytes){250, id, 128})
LATE(_Complex double, phasor, __builtin_complex(1.0 * id, -2.0))

static void work(int id) {
  bool even = is_even(id);
  int byte = negative_byte(id);
  int half_word = large_short(id);
  float single = quarter(id);
  double zero = negative_zero(id);
  long double extended = past_double(id);
  unsigned __int128 huge = both_halves(id);
  struct two_floats p = point(id);
  struct mixed m = tally(id);
  struct three_bytes c = colour(id);
  _Complex double z = phasor(id);
  printf("task %d: %d %d %d %g %g %.0Lf\n", id, even, byte, half_word, single, zero, extended);
  printf("task %d: %lx:%lx (%g %g) (%g %ld) (%d %d %d) (%g %g)\n", id, (unsigned long)(huge >> 64),
         (unsigned long)huge, p.x, p.y, m.weight, m.count, c.r, c.g, c.b, __real__ z, __imag__ z);
}
