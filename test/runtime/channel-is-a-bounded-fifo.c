// A sender gets no further ahead than the capacity, items arrive whole and in order with no timer
// under a hand-off, and after a close the receiver drains the rest and then gets EPIPE.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// OUT: capacity 0: 0 sent before the first receive
// OUT: capacity 0: 20000 in order, then EPIPE; send after close EPIPE
// OUT: capacity 3: 3 sent before the first receive
// OUT: capacity 3: 20000 in order, then EPIPE; send after close EPIPE
#include "Inputs/support.h"

typedef struct {
  int64_t serial, square;
  char tag;
} item;

static int sent;

static void *producer(void *channel) {
  for (int64_t i = 0; i < 20000; i++) {
    item out = {i, i * i, 't'};
    sent += lull_channel_send(channel, &out) == 0;
  }
  lull_channel_close(channel);
  return NULL;
}

static void check(size_t capacity) {
  lull_channel *channel = lull_channel_new(sizeof(item), capacity);
  sent = 0;
  lull_task *task = lull_spawn(producer, channel);
  settle();
  printf("capacity %zu: %d sent before the first receive\n", capacity, sent);

  item in;
  int64_t good = 0;
  int status;
  while ((status = lull_channel_recv(channel, &in)) == 0)
    good += in.serial == good && in.square == good * good && in.tag == 't';
  finish(task);
  int late = lull_channel_send(channel, &in);
  printf("capacity %zu: %d in order, then %s; send after close %s\n", capacity, (int)good,
         name(status), name(late));
  lull_channel_free(channel);
}

static void *root(void *arg) {
  check(0);
  check(3);
  return NULL;
}

int main(void) {
  lull_run(root, NULL);
  return 0;
}
