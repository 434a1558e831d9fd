/* A buffered byte stream over memory, which waits for each new packet as a socket's would. */
#pragma once

#include "input.h"

enum { PACKET = 1460 };

struct stream {
  const unsigned char *next, *packet_end, *end;
};

static inline struct stream open_stream(const void *data, size_t size) {
  const unsigned char *first = (const unsigned char *)data;
  struct stream stream = {first, first, first + size};
  return stream;
}

NOINLINE static int refill(struct stream *stream) {
  wait_for_input();
  size_t left = stream->end - stream->next;
  stream->packet_end = stream->next + (left < PACKET ? left : PACKET);
  return left > 0;
}

/* The next byte, or -1 at the end. */
static inline int peek_byte(struct stream *stream) {
  return stream->next < stream->packet_end || refill(stream) ? *stream->next : -1;
}

static inline int read_byte(struct stream *stream) {
  return stream->next < stream->packet_end || refill(stream) ? *stream->next++ : -1;
}
