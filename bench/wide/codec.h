/* A bit reader that lives in another file, or in a shared library. */
#pragma once

#include "stream.h"

struct bits {
  struct stream stream;
  u64 pending;
  unsigned count;
};

/* The next `count` bits, at most 32. Past the end they are all ones. */
MAY_WAIT unsigned read_bits(struct bits *bits, unsigned count);

/* A Rice code: a quotient in unary, then `shift` low bits. */
MAY_WAIT unsigned read_rice(struct bits *bits, unsigned shift);
