#include "codec.h"

unsigned read_bits(struct bits *bits, unsigned count) {
  for (; bits->count < count; bits->count += 8)
    bits->pending = bits->pending << 8 | (read_byte(&bits->stream) & 255);
  bits->count -= count;
  return (unsigned)(bits->pending >> bits->count & (((u64)1 << count) - 1));
}

unsigned read_rice(struct bits *bits, unsigned shift) {
  unsigned quotient = 0;
  while (read_bits(bits, 1) == 0)
    ++quotient;
  return quotient << shift | read_bits(bits, shift);
}
