// Waits on descriptors, whichever poller serves them.
#include "io/descriptors.h"

#include "io/poller.h"
#include "sync/any.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

using namespace lull;
using namespace lull::rt;

namespace {

void destroy(Descriptors *table) {
  if (table->poller)
    poller::close(table->poller);
  for (size_t page = 0; page < table->page_count; ++page)
    free(table->pages[page]);
  free(static_cast<void *>(table->pages));
  free(table);
}

bool withdraw_from_descriptor(Waiter *waiter) {
  unlink(waiter);
  --thread().events->descriptors.waiters;
  return true;
}

Descriptors &this_table() {
  DescriptorSource &source = events().descriptors;
  if (!source.table) [[unlikely]] {
    source.table = zeroed_heap_block<Descriptors>();
    source.wait = [](Descriptors *table, int64_t timeout) { poller::wait(table->poller, timeout); };
    source.dispatch = [](Descriptors *table) { poller::dispatch(table->poller, *table); };
    source.interrupt = [](Descriptors *table) { poller::interrupt(table->poller); };
    source.destroy = destroy;
    thread().withdraw[size_t(Wait::descriptor)] = withdraw_from_descriptor;
  }
  return *source.table;
}

Descriptors *existing_table() {
  return thread().events ? thread().events->descriptors.table : nullptr;
}

/// Parent and child would take each other's events and undo each other's registrations.
void part_after_fork() {
  KeptErrno kept;
  if (Descriptors *table = existing_table(); table && table->poller)
    poller::part_from_parent(table->poller);
}

void add_page(Descriptors &table, size_t page) {
  if (page >= table.page_count) {
    size_t count = 2 * page + 1;
    resize(table.pages, count);
    while (table.page_count < count)
      table.pages[table.page_count++] = nullptr;
  }
  table.pages[page] = zeroed_heap_block<Descriptor>(Descriptors::page_size * sizeof(Descriptor));
  for (unsigned i = 0; i < Descriptors::page_size; ++i)
    table.pages[page][i].fd = int(page * Descriptors::page_size + i);
}

template <Direction direction>
constexpr lull_wait_kind descriptor_kind{
    .wait = Wait::descriptor,
    .check = [](int64_t fd) { return check_now(int(fd), direction); },
    .enlist = [](Waiter *branch,
                 int64_t fd) { return enlist_on(descriptor_of(int(fd)), direction, branch); },
    .epoch = [](int64_t fd) { return descriptor_of(int(fd)).epoch; },
    .is_value = true,
};

} // namespace

Descriptor &rt::descriptor_of(int fd) {
  Descriptors &table = this_table();
  if (!table.find(fd))
    add_page(table, unsigned(fd) / Descriptors::page_size);
  return *table.find(fd);
}

int rt::check_now(int fd, Direction direction) {
  KeptErrno kept;
  pollfd request{fd, short(direction == reading ? POLLIN : POLLOUT), 0};
  while (poll(&request, 1, 0) < 0)
    if (errno != EINTR)
      return -errno;
  return fd < 0 || (request.revents & POLLNVAL) ? -EBADF : request.revents != 0;
}

int rt::start_poller() {
  Descriptors &table = this_table();
  if (table.poller)
    return 0;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, part_after_fork); });
  return poller::open(&table.poller);
}

int rt::enlist_on(Descriptor &descriptor, Direction direction, Waiter *waiter) {
  if (!stays_watched(descriptor, direction)) {
    if (int error = start_poller())
      return error;
    if (int found = poller::watch(this_table().poller, descriptor, direction))
      return found;
  }
  join_watched(descriptor, direction, waiter);
  return 0;
}

void rt::report(Descriptor &descriptor, int status) {
  report(descriptor, reading, status);
  report(descriptor, writing, status);
}

void rt::retire(Descriptor &descriptor) {
  report(descriptor, -EBADF);
  if (Poller *poller = thread().events->descriptors.table->poller)
    poller::forget(poller, descriptor);
  ++descriptor.epoch;
  descriptor.owned = false;
}

lull_wait lull_wait_read(int fd) { return {&descriptor_kind<reading>, fd}; }

lull_wait lull_wait_write(int fd) { return {&descriptor_kind<writing>, fd}; }

int lull_close(int fd) {
  Descriptors *table = existing_table();
  if (Descriptor *descriptor = table ? table->find(fd) : nullptr)
    retire(*descriptor);
  // An interrupted close has still released the descriptor.
  return close(fd) == 0 || errno == EINTR ? 0 : -errno;
}

int lull_loop_fd() {
  if (int error = start_poller())
    return error;
  Events &loop = events();
  loop.descriptors.host_timeout = [](Descriptors *table) {
    return poller::host_timeout(table->poller);
  };
  rest_in_host(loop);
  expect_events();
  return poller::host_fd(loop.descriptors.table->poller);
}
