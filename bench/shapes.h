/* Function bodies that Lull and the C++20 peer share. The including file defines YIELD(). */
#pragma once

#include "measure.h"

#define EIGHT(each, high)                                                                          \
  each(high##0) each(high##1) each(high##2) each(high##3) each(high##4) each(high##5)              \
      each(high##6) each(high##7)

/* Calls `each` with the octal numbers 000 to 017, or to 077. */
#define SIXTEEN(each) EIGHT(each, 00) EIGHT(each, 01)
#define SIXTY_FOUR(each)                                                                           \
  SIXTEEN(each)                                                                                    \
  EIGHT(each, 02) EIGHT(each, 03) EIGHT(each, 04) EIGHT(each, 05) EIGHT(each, 06) EIGHT(each, 07)

/* One of 64 task functions, whose code differs by `kind`. */
#define MIX_LOOP(kind, sum, rounds)                                                                \
  for (u64 i = 0; i < (rounds); ++i) {                                                             \
    YIELD();                                                                                       \
    (sum) = (sum) * (2 * (kind) + 3) + i;                                                          \
  }

/* 32 values are live across 16 awaits, and each step changes two of them. */
#define LARGE_DECLARE(k) u64 a##k = scramble(carry + k), b##k = scramble(a##k);
#define LARGE_STEP(k)                                                                              \
  YIELD();                                                                                         \
  a##k = a##k * 31 + carry;                                                                        \
  b##k ^= a##k >> 7;                                                                               \
  carry += b##k;
#define LARGE_ADD(k) carry += a##k ^ b##k;

/* Reads and sets a variable `carry`. */
#define LARGE_BODY(rounds)                                                                         \
  SIXTEEN(LARGE_DECLARE)                                                                           \
  for (u64 i = 0; i < (rounds) / 16; ++i) {                                                        \
    SIXTEEN(LARGE_STEP)                                                                            \
  }                                                                                                \
  SIXTEEN(LARGE_ADD)
