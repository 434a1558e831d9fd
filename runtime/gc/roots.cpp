// What a garbage collector needs from the runtime.
#include "core/pins.h"

#ifndef __wasm__
#include "stacks/stacks.h"
#endif

using namespace lull::rt;

namespace {

struct Visitor {
  lull_range_visitor visit;
  void *context;

  void operator()(void *begin, size_t size) const {
    visit(begin, static_cast<char *>(begin) + size, context);
  }
};

/// Without an allocator of the program's, these come straight from the C library.
void visit_apart_pins(Task *task, void *visitor) {
  for (Pin *pin = task->pins; pin; pin = pin->below)
    if (auto *apart = static_cast<ApartPin *>(pin); pin->kind() == Pin::apart)
      (*static_cast<Visitor *>(visitor))(apart->memory, apart->length);
}

void visit_resting_stacks([[maybe_unused]] const Visitor &visitor) {
#ifndef __wasm__
  const Stacks *stacks = thread().stacks;
  if (!stacks)
    return;
  auto visit = [&](const Stack *stack) {
    if (stack != stacks->current && stack->in_use)
      visitor(stack->in_use, stack->low + stack->size - stack->in_use);
  };
  visit(&stacks->home);
  for (const Stack *stack = stacks->pooled; stack; stack = stack->next)
    visit(stack);
#endif
}

} // namespace

void lull_set_allocator(lull_allocator allocator) {
  if (!allocator.allocate || !allocator.release)
    fatal("lull_set_allocator needs both functions");
  if (__atomic_load_n(&process().allocator_was_used, __ATOMIC_RELAXED))
    fatal("lull_set_allocator must come before the first task or channel. A main that waits is a "
          "task; call lull_run from one that does not");
  process().allocator = allocator;
}

void lull_visit_roots(lull_range_visitor visit, void *context) {
  Visitor visitor{visit, context};
  Thread &self = thread();
  // It holds the result in transit and the `outside` task.
  visitor(&self, sizeof self);
  visit_memory(visit, context);
  if (!process().allocator.allocate) {
    visit_apart_pins(&self.outside, &visitor);
    for_each_task(visit_apart_pins, &visitor);
  }
  visit_resting_stacks(visitor);
}

void lull_set_stack_hook(lull_stack_hook hook, void *context) {
  process().stack_hook = hook;
  process().stack_hook_context = context;
}
