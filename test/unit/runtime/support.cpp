#include "support.h"

#include "core/memory.h"
#include "events/events.h"

#include <sys/socket.h>
#include <unistd.h>

using namespace lull;

void settle() {
  if (!rt::events().time.jump)
    lull_loop_step();
  while (rt::thread().ready || rt::thread().round)
    lull_loop_step();
}

void Call::start(lull_fn entry) { task = lull_spawn(entry, this); }

Call::~Call() {
  cancel();
  finish();
  lull_task_drop(task);
  release(*this);
}

int Call::poll() {
  settle();
  return status;
}

int Call::finish() {
  lull_join(task, nullptr);
  return status;
}

void LoopTest::TearDown() {
  lull_set_virtual_clock(false);
  settle();
  size_t tasks = 0;
  rt::for_each_task([](rt::Task *, void *count) { ++*static_cast<size_t *>(count); }, &tasks);
  EXPECT_EQ(tasks, 0U);
  EXPECT_EQ(rt::bytes_in_use(), 0U);
  const rt::Events &loop = rt::events();
  EXPECT_EQ(loop.time.waiters, 0U);
  EXPECT_EQ(loop.descriptors.waiters, 0U);
  EXPECT_EQ(loop.inbox.armed, 0U);
  EXPECT_EQ(loop.jobs.first, nullptr);
}

Pair::Pair() {
  int fds[2] = {-1, -1};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds), 0);
  near = fds[0];
  far = fds[1];
}

Pair::~Pair() {
  close(near);
  close(far);
}

void Pair::send_byte() const { EXPECT_EQ(write(far, "x", 1), 1); }

static char block[1 << 14];

void Pair::fill() const {
  while (write(near, block, sizeof block) > 0)
    continue;
}

void Pair::drain() const {
  while (read(far, block, sizeof block) > 0)
    continue;
}
