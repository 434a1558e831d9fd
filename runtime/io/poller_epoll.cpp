// The poller on epoll.
//
// A socket's descriptor is registered once, edge-triggered. Any other is registered anew for each
// wait, one-shot, because the program may have closed or replaced it since. epoll then still holds
// the old file if a duplicate keeps that open, and nothing can remove it; so each event carries the
// number of its registration, and stale ones are ignored.
#include "io/poller.h"

#ifdef LULL_USE_EPOLL

#include "io/renew.h"

#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace lull::rt {

struct Poller {
  static constexpr int batch = 256;

  int epoll;
  /// Edge-triggered, so it never needs reading.
  int bell;
  /// A fork has emptied the set. Most children soon call exec, so only a wait fills it again.
  bool is_forked;
  unsigned polls_in_doubt;
  int count;
  epoll_event events[batch];
};

namespace {

constexpr uint64_t bell_tag = UINT64_MAX;
constexpr uint32_t failure = EPOLLHUP | EPOLLERR;
constexpr uint32_t marks = EPOLLRDHUP | EPOLLPRI;

int subscribe(Poller *self, Descriptor &descriptor, uint8_t directions) {
  epoll_event event;
  event.events = descriptor.owned ? EPOLLET : EPOLLONESHOT;
  if (directions & bit(reading))
    event.events |= EPOLLIN | (descriptor.owned ? marks : 0);
  if (directions & bit(writing))
    event.events |= EPOLLOUT;
  event.data.u64 = uint64_t{descriptor.registration + 1} << 32 | unsigned(descriptor.fd);

  KeptErrno kept;
  auto control = [&](bool known) {
    return epoll_ctl(self->epoll, known ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, descriptor.fd, &event) ==
           0;
  };
  bool known = descriptor.watched != 0;
  if (!control(known) && !((errno == ENOENT || errno == EEXIST) && control(!known)))
    return errno == EPERM ? 1 : -errno; // A file that epoll refuses never blocks.
  ++descriptor.registration;
  descriptor.watched = directions;
  return 0;
}

void subscribe_waiters(Poller *self, Descriptor &descriptor) {
  if (!descriptor.wanted())
    return;
  if (int found = subscribe(self, descriptor, descriptor.wanted()))
    report(descriptor, found < 0 ? found : 0);
}

void handle(Poller *self, Descriptor &descriptor, uint32_t events) {
  if (events & (failure | marks))
    descriptor.has_mark = true;
  if (events & (EPOLLIN | failure))
    report(descriptor, reading, 0);
  if (events & (EPOLLOUT | failure))
    report(descriptor, writing, 0);
  if (!descriptor.owned)
    subscribe_waiters(self, descriptor);
}

void subscribe_all_again(Poller *self, Descriptors &table) {
  for (size_t fd = 0; fd < table.page_count * Descriptors::page_size; ++fd)
    if (Descriptor *descriptor = table.find(int(fd))) {
      descriptor->watched = 0;
      subscribe_waiters(self, *descriptor);
    }
}

/// Reports the doubted sockets that are readable. While events keep coming, so will most of theirs,
/// and putting this off saves a call for each read.
void settle_doubts(Poller *self, Descriptors &table) {
  constexpr unsigned most_polls = 128;
  if (self->count > 0 && ++self->polls_in_doubt < most_polls)
    return;
  self->polls_in_doubt = 0;
  while (Descriptor *descriptor = table.doubted) {
    table.doubted = descriptor->next_doubted;
    descriptor->is_doubted = false;
    if (descriptor->owned && check_now(descriptor->fd, reading) != 0)
      report(*descriptor, reading, 0);
  }
}

bool may_sleep(Poller *self) {
  return !self->is_forked && !thread().events->descriptors.table->doubted;
}

int new_epoll() { return epoll_create1(EPOLL_CLOEXEC); }

int new_bell() { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

bool hang_bell(Poller *self) {
  epoll_event event{EPOLLIN | EPOLLET, {.u64 = bell_tag}};
  return epoll_ctl(self->epoll, EPOLL_CTL_ADD, self->bell, &event) == 0;
}

} // namespace

int poller::open(Poller **made) {
  auto *self = heap_block<Poller>();
  self->epoll = new_epoll();
  self->bell = new_bell();
  self->is_forked = false;
  self->polls_in_doubt = 0;
  if (self->epoll < 0 || self->bell < 0 || !hang_bell(self)) {
    int error = errno;
    close(self);
    return -error;
  }
  *made = self;
  return 0;
}

void poller::close(Poller *self) {
  ::close(self->bell);
  ::close(self->epoll);
  free(self);
}

void poller::part_from_parent(Poller *self) {
  ::close(self->epoll);
  move_to_number(new_epoll(), self->epoll);
  ::close(self->bell);
  move_to_number(new_bell(), self->bell);
  hang_bell(self);
  self->is_forked = true;
}

int poller::watch(Poller *self, Descriptor &descriptor, Direction direction) {
  uint8_t others = descriptor.owned ? descriptor.watched : descriptor.wanted();
  return subscribe(self, descriptor, others | bit(direction));
}

void poller::forget(Poller *self, Descriptor &descriptor) {
  if (!descriptor.watched)
    return;
  KeptErrno kept;
  epoll_ctl(self->epoll, EPOLL_CTL_DEL, descriptor.fd, nullptr);
  ++descriptor.registration;
  descriptor.watched = 0;
}

void poller::wait(Poller *self, int64_t timeout) {
  KeptErrno kept;
  if (!may_sleep(self))
    timeout = 0;
  if (self->is_forked) [[unlikely]] {
    self->is_forked = false;
    subscribe_all_again(self, *thread().events->descriptors.table);
  }
  // epoll_wait counts whole milliseconds. It takes those, and ppoll the rest at the next call.
  if (timeout > 0 && timeout < millisecond) {
    pollfd request{self->epoll, POLLIN, 0};
    ppoll(&request, 1, Timeout(timeout).get(), nullptr);
  }
  int64_t milliseconds = timeout < 0 ? -1 : timeout / millisecond;
  self->count = epoll_wait(self->epoll, self->events, Poller::batch,
                           milliseconds > INT_MAX ? INT_MAX : int(milliseconds));
  if (self->count < 0 && errno != EINTR)
    fatal("the program has closed the loop's own descriptor %d", self->epoll);
}

void poller::dispatch(Poller *self, Descriptors &table) {
  if (table.doubted)
    settle_doubts(self, table);
  // Busy sockets are reported again and again, so stop once each can have had its turn.
  for (size_t left = table.page_count * Descriptors::page_size;; left -= Poller::batch) {
    for (int i = 0; i < self->count; ++i) {
      uint64_t tag = self->events[i].data.u64;
      Descriptor *descriptor = table.find(int(uint32_t(tag)));
      if (descriptor && descriptor->registration == tag >> 32)
        handle(self, *descriptor, self->events[i].events);
    }
    if (self->count < Poller::batch || left < Poller::batch)
      return;
    wait(self, 0);
  }
}

void poller::interrupt(Poller *self) { eventfd_write(self->bell, 1); }

int poller::host_fd(Poller *self) { return self->epoll; }

int64_t poller::host_timeout(Poller *self) { return may_sleep(self) ? forever : 0; }

} // namespace lull::rt

#endif
