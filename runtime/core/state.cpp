// Defines the per-thread and per-process state, begins and ends a thread's, and holds both to the
// layout that the pass assumes.
#include "core/state.h"

#include "core/memory.h"
#include "core/pins.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef __wasm__
#include <pthread.h>
#endif

using namespace lull;
using namespace lull::rt;

__thread Thread LULL_ABI(thread);
Process LULL_ABI(process);

#pragma clang diagnostic ignored "-Winvalid-offsetof"
#define LULL_ASSERT_OFFSET(type, field, offset)                                                    \
  static_assert(offsetof(type, field) == (offset).on(sizeof(void *)))
LULL_ASSERT_OFFSET(Thread, result, abi::thread::result);
LULL_ASSERT_OFFSET(Thread, link, abi::thread::link);
LULL_ASSERT_OFFSET(Thread, callee, abi::thread::callee);
LULL_ASSERT_OFFSET(Thread, task, abi::thread::task);
LULL_ASSERT_OFFSET(Thread, ready_tail, abi::thread::ready_tail);
LULL_ASSERT_OFFSET(Thread, resuming, abi::thread::resuming);
LULL_ASSERT_OFFSET(Thread, blocker, abi::thread::blocker);
LULL_ASSERT_OFFSET(Thread, missed_entry, abi::thread::missed_entry);
LULL_ASSERT_OFFSET(Thread, free, abi::thread::free_list(0));
LULL_ASSERT_OFFSET(Task, next, abi::task::next);
LULL_ASSERT_OFFSET(Task, status, abi::task::status);
LULL_ASSERT_OFFSET(Task, refusal, abi::task::refusal);
LULL_ASSERT_OFFSET(Task, wait, abi::task::wait);
LULL_ASSERT_OFFSET(Task, frame, abi::task::frame);
LULL_ASSERT_OFFSET(Task, pins, abi::task::pins);
LULL_ASSERT_OFFSET(Frame, function, abi::frame::function);
LULL_ASSERT_OFFSET(Frame, parent, abi::frame::parent);
LULL_ASSERT_OFFSET(Function, resume, abi::function::resume);
LULL_ASSERT_OFFSET(Function, body, abi::function::body);
LULL_ASSERT_OFFSET(Pin, below, abi::pin::below);
LULL_ASSERT_OFFSET(Pin, size_and_kind, abi::pin::size);
LULL_ASSERT_OFFSET(Pin, depth, abi::pin::depth);
static_assert(sizeof(Frame) == abi::frame::state.on(sizeof(void *)));
static_assert(sizeof(Pin) == abi::pin::header_size);
static_assert(sizeof(Thread) <= 1024, "dlopen has little initial-exec storage to spare");

/// For code that cannot address thread-local storage itself, such as a JIT's.
LULL_ABI_EXPORT LULL_RARELY_CALLED Thread *LULL_ABI(context)() { return &thread(); }

namespace lull::rt {

#ifdef __wasm__
static void watch_for_thread_exit() {}
#else
static void end_thread(void * /*unused*/) {
  Thread &self = thread();
  if (self.before_end)
    self.before_end();
  unpin_to(&self.outside, nullptr);
  for_each_task([](Task *task, void *) { unpin_to(task, nullptr); }, nullptr);
  while (Cleanup *cleanup = self.cleanups) {
    self.cleanups = cleanup->next;
    cleanup->run(cleanup);
  }
  release_all_memory();
  self = {};
}

static void watch_for_thread_exit() {
  static pthread_key_t key;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    if (pthread_key_create(&key, end_thread) != 0)
      fatal("out of thread-specific keys");
  });
  pthread_setspecific(key, &thread());
}
#endif

void start_thread() {
  Thread &self = thread();
  self.task = &self.outside;
  self.outside.wait = Wait::decided;
  self.ready_tail = &self.ready;
  watch_for_thread_exit();
}

void at_thread_exit(Cleanup *cleanup) {
  current_task();
  cleanup->next = thread().cleanups;
  thread().cleanups = cleanup;
}

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("lull: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

} // namespace lull::rt
