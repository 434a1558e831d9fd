// Pushes and pops pinned storage for lowered code.
#include "core/pins.h"

#include <stdlib.h>

using namespace lull;
using namespace lull::rt;

void rt::unpin_to(Task *task, Pin *mark) {
  while (task->pins != mark) {
    Pin *pin = task->pins;
    task->pins = pin->below;
    if (pin->kind() != Pin::locals) [[unlikely]] {
      auto *finalised = static_cast<FinalisedPin *>(pin);
      finalised->finalise(finalised);
    }
    release(pin, pin->size());
  }
}

// Apart, so that the common path saves no registers.
[[gnu::noinline]] static Pin *pin_slowly(uint32_t size, uint32_t depth) {
  return push_pin(allocate(size), size, Pin::locals, depth);
}

LULL_ABI_EXPORT Pin *LULL_ABI(pin)(uint32_t size, uint32_t depth) {
  if (!has_small_block(size)) [[unlikely]]
    return pin_slowly(size, depth);
  return push_pin(allocate(size), size, Pin::locals, depth);
}

/// Releases the block and any above it. Null means that the function never pushed its block.
LULL_ABI_EXPORT void LULL_ABI(unpin)(Pin *pin) {
  if (!pin)
    return;
  Task *task = thread().task;
  if (task->pins != pin) [[unlikely]]
    return unpin_to(task, pin->below);
  task->pins = pin->below;
  release(pin, pin->size_and_kind);
}

LULL_ABI_EXPORT LULL_RARELY_CALLED void LULL_ABI(unpin_with_leftovers)(Pin *pin) {
  unpin_to(thread().task, pin->below);
}

/// A handler's mark may have been a dead callee's leftover, and have been released since.
LULL_ABI_EXPORT void LULL_ABI(unpin_to)(Pin *mark) {
  Task *task = thread().task;
  for (Pin *pin = task->pins; pin != mark; pin = pin->below)
    if (!pin)
      return;
  unpin_to(task, mark);
}

/// A program's own allocator supplies even these, so a sanitizer cannot watch their edges.
static void *pin_from_allocator(size_t size, size_t alignment) {
  auto *pin = static_cast<ApartPin *>(push_pin(sizeof(ApartPin), Pin::apart));
  pin->finalise = [](FinalisedPin *self) { give_back_lone(static_cast<ApartPin *>(self)->memory); };
  pin->memory = obtain_lone(size > SIZE_MAX - alignment ? SIZE_MAX : size + alignment);
  pin->length = size + alignment;
  return __builtin_align_up(pin->memory, alignment);
}

/// Storage for one local under AddressSanitizer, and for any that is too large for a block.
LULL_ABI_EXPORT void *LULL_ABI(pin_apart)(size_t size, size_t alignment) {
  if (process().allocator.allocate)
    return pin_from_allocator(size, alignment);
  void *memory = nullptr;
  if (posix_memalign(&memory, alignment > abi::grain ? alignment : abi::grain, size) != 0)
    fatal("out of memory: a local of %zu bytes", size);
  auto *pin = static_cast<ApartPin *>(push_pin(sizeof(ApartPin), Pin::apart));
  pin->finalise = [](FinalisedPin *self) { free(static_cast<ApartPin *>(self)->memory); };
  pin->length = size;
  return pin->memory = memory;
}

/// Storage for a dynamic alloca.
LULL_ABI_EXPORT void *LULL_ABI(pin_dynamic)(size_t size, size_t alignment) {
  if (size > abi::pin::largest || alignment > abi::pin::largest)
    return LULL_ABI(pin_apart)(size, alignment);
  size_t padding = alignment > abi::grain ? alignment - abi::grain : 0;
  Pin *pin = push_pin(__builtin_align_up(sizeof(Pin) + padding + size, abi::grain), Pin::locals);
  return __builtin_align_up(static_cast<void *>(pin + 1), alignment);
}
