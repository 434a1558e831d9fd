// The poller on ppoll, for POSIX systems without epoll. Each wait costs time in proportion to the
// descriptors that have waiters.
#include "io/poller.h"

#ifndef LULL_USE_EPOLL

#include "io/renew.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace lull::rt {

/// A descriptor's `watched` is set while it is listed here.
struct Poller {
  /// A pipe.
  int bell[2];
  Descriptor **listed;
  /// One for each listed descriptor, and then the bell's.
  pollfd *requests;
  size_t count;
  size_t capacity;
};

namespace {

/// No descriptor stands for the whole set, so a host must look at intervals.
constexpr int64_t host_interval = 5 * millisecond;

void grow(Poller *self) {
  self->capacity = 2 * self->capacity + 16;
  resize(self->listed, self->capacity);
  resize(self->requests, self->capacity + 1);
}

} // namespace

int poller::open(Poller **made) {
  auto *self = zeroed_heap_block<Poller>();
  if (pipe2(self->bell, O_CLOEXEC | O_NONBLOCK) != 0) {
    int error = errno;
    free(self);
    return -error;
  }
  grow(self);
  *made = self;
  return 0;
}

void poller::close(Poller *self) {
  ::close(self->bell[0]);
  ::close(self->bell[1]);
  free(static_cast<void *>(self->listed));
  free(self->requests);
  free(self);
}

void poller::part_from_parent(Poller *self) { renew_pipe(self->bell); }

int poller::watch(Poller *self, Descriptor &descriptor, Direction direction) {
  if (descriptor.watched)
    return 0;
  if (self->count == self->capacity)
    grow(self);
  self->listed[self->count++] = &descriptor;
  descriptor.watched = bit(direction);
  return 0;
}

// The next wait drops whatever has no waiter.
void poller::forget(Poller * /*self*/, Descriptor & /*descriptor*/) {}

void poller::wait(Poller *self, int64_t timeout) {
  size_t count = 0;
  for (size_t i = 0; i < self->count; ++i) {
    Descriptor *descriptor = self->listed[i];
    uint8_t wanted = descriptor->watched = descriptor->wanted();
    if (!wanted)
      continue;
    int events = (wanted & bit(reading) ? POLLIN : 0) | (wanted & bit(writing) ? POLLOUT : 0);
    self->requests[count] = {descriptor->fd, short(events), 0};
    self->listed[count++] = descriptor;
  }
  self->count = count;
  self->requests[count] = {self->bell[0], POLLIN, 0};

  KeptErrno kept;
  if (ppoll(self->requests, count + 1, Timeout(timeout).get(), nullptr) < 0 && errno != EINTR)
    fatal("cannot poll %zu descriptors: errno %d", count, errno);
  if (self->requests[count].revents & POLLNVAL)
    fatal("the program has closed the loop's own descriptor %d", self->bell[0]);
  for (char rings[64];
       self->requests[count].revents && read(self->bell[0], rings, sizeof rings) > 0;)
    continue;
}

void poller::dispatch(Poller *self, Descriptors & /*table*/) {
  constexpr int failure = POLLHUP | POLLERR | POLLNVAL;
  for (size_t i = 0; i < self->count; ++i) {
    int events = self->requests[i].revents;
    int status = events & POLLNVAL ? -EBADF : 0;
    if (events & (POLLIN | failure))
      report(*self->listed[i], reading, status);
    if (events & (POLLOUT | failure))
      report(*self->listed[i], writing, status);
  }
}

// If the pipe is full, it is readable already.
void poller::interrupt(Poller *self) { (void)write(self->bell[1], "", 1); }

int poller::host_fd(Poller *self) { return self->bell[0]; }

int64_t poller::host_timeout(Poller * /*self*/) {
  return thread().events->descriptors.waiters ? host_interval : forever;
}

} // namespace lull::rt

#endif
