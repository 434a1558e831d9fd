// Lets a task keep the native stack that it is on, while the loop carries on from another.
//
// The loop's state is all in the thread's structure, so any stack can run it. When a kept task's
// turn comes, the stack that was running the loop goes idle in the middle of that turn, and the
// task's stack becomes the loop's again. An idle stack that is needed later just ends the turn.
//
// A stack is first entered through ucontext. Later switches use _longjmp, which makes no system
// call and leaves the signal mask and the floating-point environment to the thread.
#undef _FORTIFY_SOURCE // Its longjmp refuses to change stacks.

#include "stacks/stacks.h"

#include "core/loop.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' own names.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void **fake_stack, const void *low, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void *fake_stack, const void **, size_t *);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void *low, size_t size);
[[gnu::weak]] void __lsan_register_root_region(const void *low, size_t size);
[[gnu::weak]] void __lsan_unregister_root_region(const void *low, size_t size);
[[gnu::weak]] void *__tsan_get_current_fiber();
[[gnu::weak]] void *__tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void *fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void *fiber, unsigned flags);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

namespace lull::rt {
namespace {

/// Wide enough that a function with large locals does not step over it.
constexpr size_t guard_size = size_t{256} << 10;
/// For a thread whose own stack has no limit.
constexpr size_t largest_stack = size_t{1} << 30;
constexpr size_t most_idle_stacks = 64;

[[noreturn]] void out_of_stacks(size_t kept) {
  fprintf(stderr,
          "lull: out of native stacks with %zu kept: %s.\nLower the functions that tasks wait "
          "beneath (-Rpass-missed=lull names them), or run fewer such tasks at once.\n",
          kept, strerror(errno));
  abort();
}

void unmap(Stacks &stacks, Stack *stack) {
  (stack->previous ? stack->previous->next : stacks.pooled) = stack->next;
  if (stack->next)
    stack->next->previous = stack->previous;
  if (__tsan_destroy_fiber)
    __tsan_destroy_fiber(stack->sanitizer_fiber);
  if (__asan_unpoison_memory_region && stack->in_use)
    __asan_unpoison_memory_region(stack->in_use, stack->low + stack->size - stack->in_use);
  if (__lsan_unregister_root_region)
    __lsan_unregister_root_region(stack->low, stack->size);
  munmap(stack->low - guard_size, guard_size + stack->size);
  free(stack);
}

void release_stacks(Cleanup *cleanup) {
  auto *stacks = static_cast<Stacks *>(cleanup);
  while (stacks->pooled)
    unmap(*stacks, stacks->pooled);
  free(stacks);
}

Stacks &thread_stacks() {
  Thread &self = thread();
  if (self.stacks)
    return *self.stacks;
  auto *stacks = static_cast<Stacks *>(calloc(1, sizeof(Stacks)));
  pthread_attr_t attributes;
  if (!stacks || (errno = pthread_getattr_np(pthread_self(), &attributes)) != 0)
    out_of_stacks(0);
  void *low = nullptr;
  pthread_attr_getstack(&attributes, &low, &stacks->home.size);
  pthread_attr_destroy(&attributes);
  stacks->home.low = static_cast<char *>(low);
  stacks->home.started = true;
  if (__tsan_get_current_fiber)
    stacks->home.sanitizer_fiber = __tsan_get_current_fiber();
  stacks->current = &stacks->home;
  stacks->run = release_stacks;
  stacks->next = self.cleanups;
  self.cleanups = stacks;
  return *(self.stacks = stacks);
}

Stack *map_stack(Stacks &stacks) {
  size_t size = stacks.home.size < largest_stack ? stacks.home.size : largest_stack;
  size = __builtin_align_up(size, guard_size);
  auto *stack = static_cast<Stack *>(calloc(1, sizeof(Stack)));
  void *mapping = mmap(nullptr, guard_size + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (!stack || mapping == MAP_FAILED || mprotect(mapping, guard_size, PROT_NONE) != 0)
    out_of_stacks(stacks.kept);
  stack->low = static_cast<char *>(mapping) + guard_size;
  stack->size = size;
  // One huge page would commit 2 MiB for a few frames.
  madvise(stack->low, size, MADV_NOHUGEPAGE);
  if (__lsan_register_root_region)
    __lsan_register_root_region(stack->low, size);
  if (__tsan_create_fiber)
    stack->sanitizer_fiber = __tsan_create_fiber(0);
  stack->next = stacks.pooled;
  if (stack->next)
    stack->next->previous = stack;
  return stacks.pooled = stack;
}

void run_loops();

[[noreturn, gnu::noinline, gnu::no_sanitize_thread]] void jump(Stacks &stacks, Stack *target,
                                                               void **fake_stack) {
  stacks.current->in_use = static_cast<char *>(__builtin_frame_address(0));
  stacks.current = target;
  if (lull_stack_hook hook = process().stack_hook)
    hook(target->low, target->low + target->size, process().stack_hook_context);
  ucontext_t context;
  bool started = target->started;
  if (!started) {
    target->started = true;
    getcontext(&context);
    context.uc_stack = {.ss_sp = target->low, .ss_flags = 0, .ss_size = target->size};
    context.uc_link = nullptr;
    makecontext(&context, run_loops, 0);
  }
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(fake_stack, target->low, target->size);
  if (__tsan_switch_to_fiber)
    __tsan_switch_to_fiber(target->sanitizer_fiber, 0);
  if (started)
    _longjmp(target->registers, 1);
  setcontext(&context);
  abort();
}

/// Returns when some stack switches back to this one.
[[gnu::noinline]] void switch_to(Stacks &stacks, Stack *target) {
  // A collector must find the registers on the stack; the jump buffer's are scrambled.
  __builtin_unwind_init();
  void *fake_stack = nullptr;
  if (_setjmp(stacks.current->registers) == 0)
    jump(stacks, target, &fake_stack);
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

Stack *pop_idle(Stacks &stacks) {
  Stack *stack = stacks.idle;
  stacks.idle = stack->next_idle;
  --stacks.idle_count;
  return stack;
}

void go_idle(Stacks &stacks, Stack *target) {
  if (stacks.current == &stacks.home) {
    stacks.home_is_idle = true;
  } else {
    if (stacks.idle_count == most_idle_stacks)
      unmap(stacks, pop_idle(stacks));
    stacks.current->next_idle = stacks.idle;
    stacks.idle = stacks.current;
    ++stacks.idle_count;
  }
  switch_to(stacks, target);
}

void run_loops() {
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
  for (Stacks &stacks = *thread().stacks;;) {
    stacks.drive();
    stacks.home_is_idle = false;
    go_idle(stacks, &stacks.home);
  }
}

void drive_elsewhere(void (*drive)()) {
  int error = errno;
  Stacks &stacks = thread_stacks();
  stacks.drive = drive;
  Stack *target = &stacks.home;
  if (!stacks.home_is_idle)
    target = stacks.idle ? pop_idle(stacks) : map_stack(stacks);
  stacks.home_is_idle = false;
  errno = error;
  switch_to(stacks, target);
}

void return_to_kept_stack(Frame *frame, uint64_t status) {
  auto *native = static_cast<NativeFrame *>(frame);
  native->status = status;
  go_idle(*thread().stacks, static_cast<Stack *>(native->stack));
}

constexpr Function kept_function{return_to_kept_stack, nullptr, 0, 0, 0, ""};

void keep(NativeFrame *frame, void (*drive)()) {
  Stacks &stacks = thread_stacks();
  frame->function = &kept_function;
  frame->stack = stacks.current;
  ++stacks.kept;
  ++stacks.times_kept;
  drive_elsewhere(drive);
  --stacks.kept;
}

} // namespace
} // namespace lull::rt

const lull::rt::StackKeeper LULL_ABI(stacks) = {lull::rt::keep, lull::rt::drive_elsewhere};
