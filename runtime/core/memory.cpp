// The pools' slow paths. Blocks are carved from chunks of one size class. Releasing a block only
// pushes it on a list, so unused chunks are found by a sweep, whose cost is spread over the growth
// or the ended tasks that set it off.
#include "core/memory.h"

#include "core/atomics.h"

#include <stdlib.h>
#include <string.h>

namespace lull::rt {

struct alignas(abi::grain) Chunk {
  Chunk *next;
  uint16_t size_class;
  uint16_t capacity;
  /// Counted during a sweep.
  uint16_t unused;

  char *blocks() { return reinterpret_cast<char *>(this + 1); }
};

/// Only its own thread touches the list. So another thread that gives it back just clears `owner`,
/// as its own does when it ends, and whichever of the two comes second frees it.
struct alignas(abi::grain) LoneBlock {
  LoneBlock *next;
  /// What points to this block.
  LoneBlock **link;
  Atomic<Thread *> owner;
  /// Counts this header.
  size_t size;
};

namespace {

constexpr size_t chunk_payload = size_t{32} << 10;
constexpr unsigned steps_per_doubling = 4;
/// A pool smaller than this is not worth sweeping.
constexpr size_t chunks_always_kept = 32;

constexpr size_t block_size(unsigned size_class) {
  if (size_class == task_class)
    return sizeof(Task);
  if (size_class < small_classes)
    return size_t{size_class + 1} * abi::grain;
  unsigned medium = size_class - small_classes;
  size_t base = size_t{abi::largest_small_block} << (medium / steps_per_doubling);
  return base + base / steps_per_doubling * (medium % steps_per_doubling + 1);
}

constexpr size_t largest_pooled_block = block_size(task_class - 1);

constexpr unsigned medium_class(size_t size) {
  unsigned doublings = 31 - __builtin_clz(unsigned(size - 1) / abi::largest_small_block);
  size_t base = size_t{abi::largest_small_block} << doublings;
  return small_classes + doublings * steps_per_doubling +
         unsigned((size - 1 - base) * steps_per_doubling / abi::largest_small_block >> doublings);
}
static_assert(medium_class(abi::largest_small_block + 1) == small_classes);
static_assert(medium_class(largest_pooled_block) == task_class - 1);

void give_back(Chunk *chunk) { rt::give_back(chunk, sizeof(Chunk) + chunk_payload); }

/// Finds the chunk of a block among chunks sorted by address.
class ChunkIndex {
public:
  ChunkIndex(Chunk **sorted, size_t count) : sorted(sorted), count(count), recent(sorted[0]) {}

  Chunk *owner(const FreeBlock *block) {
    auto address = reinterpret_cast<uintptr_t>(block);
    if (address - reinterpret_cast<uintptr_t>(recent->blocks()) < chunk_payload)
      return recent;
    size_t low = 0;
    for (size_t length = count; length > 1; length -= length / 2)
      if (reinterpret_cast<uintptr_t>(sorted[low + length / 2]) < address)
        low += length / 2;
    return recent = sorted[low];
  }

private:
  Chunk **sorted;
  size_t count;
  Chunk *recent;
};

int by_address(const void *left, const void *right) {
  auto a = *static_cast<const uintptr_t *>(left);
  auto b = *static_cast<const uintptr_t *>(right);
  return int(a > b) - int(a < b);
}

/// Returns the chunks that were counted as wholly unused, and are on no free list.
void release_unused_chunks() {
  Thread &self = thread();
  for (Chunk **place = &self.chunks; Chunk *chunk = *place;) {
    if (chunk->unused != chunk->capacity) {
      place = &chunk->next;
      continue;
    }
    *place = chunk->next;
    --self.chunk_count;
    give_back(chunk);
  }
  self.sweep_at = self.chunk_count + self.chunk_count / 8;
  self.tasks_at_last_growth = self.live_tasks();
}

void sweep() {
  Thread &self = thread();
  size_t count = self.chunk_count;
  auto **sorted = static_cast<Chunk **>(malloc(count * sizeof(Chunk *)));
  if (!sorted)
    fatal("out of memory");
  Chunk *chunk = self.chunks;
  for (size_t i = 0; i < count; ++i, chunk = chunk->next) {
    chunk->unused = 0;
    sorted[i] = chunk;
  }
  qsort(static_cast<void *>(sorted), count, sizeof(Chunk *), by_address);

  ChunkIndex index(sorted, count);
  for (FreeBlock *&list : self.free) {
    for (FreeBlock *block = list; block; block = block->next)
      ++index.owner(block)->unused;
    for (FreeBlock **place = &list; *place;) {
      Chunk *owner = index.owner(*place);
      if (owner->unused == owner->capacity)
        *place = (*place)->next;
      else
        place = &(*place)->next;
    }
  }
  free(static_cast<void *>(sorted));
  release_unused_chunks();
}

/// For when only the handles of finished tasks can be in use. It follows no free list, which after
/// a burst costs a cache miss for each block.
void sweep_without_tasks() {
  Thread &self = thread();
  for (FreeBlock *&list : self.free)
    list = nullptr;
  for (Chunk *chunk = self.chunks; chunk; chunk = chunk->next) {
    chunk->unused = chunk->capacity;
    if (chunk->size_class != task_class)
      continue;
    FreeBlock *others = self.free[task_class];
    auto *tasks = reinterpret_cast<Task *>(chunk->blocks());
    for (size_t i = 0; i < chunk->capacity; ++i)
      if (tasks[i].wait == Wait::unused)
        give_block(&tasks[i], task_class);
      else
        --chunk->unused;
    if (chunk->unused == chunk->capacity)
      self.free[task_class] = others;
  }
  release_unused_chunks();
}

void free_own(LoneBlock *block) {
  *block->link = block->next;
  if (block->next)
    block->next->link = block->link;
  rt::give_back(block, block->size);
}

void disown(LoneBlock *block) {
  if (!block->owner.exchange(nullptr))
    rt::give_back(block, block->size);
}

/// Frees the lone blocks that other threads have given back. Those that stay put off the next time.
void reap_lone_blocks() {
  Thread &self = thread();
  self.lones_until_reaping = 0;
  for (LoneBlock **place = &self.lone_blocks; LoneBlock *block = *place;) {
    if (block->owner.load()) {
      ++self.lones_until_reaping;
      place = &block->next;
    } else {
      free_own(block);
    }
  }
}

} // namespace

void *obtain(size_t size) {
  KeptErrno kept;
  Process &shared = process();
  __atomic_store_n(&shared.allocator_was_used, true, __ATOMIC_RELAXED);
  auto *custom = shared.allocator.allocate;
  void *memory = custom ? custom(size, shared.allocator.context) : malloc(size);
  if (!memory)
    fatal("out of memory: %zu bytes were refused", size);
  if (custom && !__builtin_is_aligned(memory, abi::grain))
    fatal("the allocator must return blocks that are aligned to %u bytes", abi::grain);
  return memory;
}

void give_back(void *memory, size_t size) {
  KeptErrno kept;
  const lull_allocator &allocator = process().allocator;
  if (allocator.allocate)
    allocator.release(memory, size, allocator.context);
  else
    free(memory);
}

void *obtain_lone(size_t size) {
  if (size > PTRDIFF_MAX)
    fatal("out of memory: %zu bytes were refused", size);
  current_task();
  if (thread().lones_until_reaping-- == 0)
    reap_lone_blocks();
  auto *block = static_cast<LoneBlock *>(obtain(sizeof(LoneBlock) + size));
  LoneBlock *&first = thread().lone_blocks;
  *block = {first, &first, {}, sizeof(LoneBlock) + size};
  block->owner.poke(&thread());
  if (first)
    first->link = &block->next;
  first = block;
  return block + 1;
}

void give_back_lone(void *memory) {
  if (!memory)
    return;
  LoneBlock *block = static_cast<LoneBlock *>(memory) - 1;
  if (block->owner.peek() == &thread())
    free_own(block);
  else
    disown(block);
}

void *refill(unsigned size_class) {
  Thread &self = thread();
  current_task();
  if (self.chunk_count > chunks_always_kept && self.chunk_count > self.sweep_at)
    sweep();

  size_t size = block_size(size_class);
  auto *chunk = static_cast<Chunk *>(obtain(sizeof(Chunk) + chunk_payload));
  *chunk = {self.chunks, uint16_t(size_class), uint16_t(chunk_payload / size), 0};
  self.chunks = chunk;
  ++self.chunk_count;
  self.tasks_at_last_growth = self.live_tasks();

  for (size_t i = chunk->capacity; i-- > 0;) {
    char *block = chunk->blocks() + i * size;
    if (size_class == task_class)
      reinterpret_cast<Task *>(block)->wait = Wait::unused;
    if (i > 0)
      give_block(block, size_class);
  }
  return chunk->blocks();
}

void *allocate_large(size_t size) {
  if (size <= largest_pooled_block)
    return take_block(medium_class(size));
  thread().large_bytes += size;
  return obtain_lone(size);
}

void release_large(void *block, size_t size) {
  if (size <= largest_pooled_block)
    return give_block(block, medium_class(size));
  thread().large_bytes -= size;
  give_back_lone(block);
}

bool trim_memory() {
  Thread &self = thread();
  if (self.chunk_count <= chunks_always_kept || self.live_tasks() * 8 >= self.tasks_at_last_growth)
    return false;
  // Code outside any task has frames only beneath a boundary, which is a pin.
  if (self.live_tasks() == 0 && !self.outside.pins && !self.outside.joiners.first &&
      self.lent_blocks == 0)
    sweep_without_tasks();
  else
    sweep();
  return true;
}

void release_all_memory() {
  Thread &self = thread();
  while (Chunk *chunk = self.chunks) {
    self.chunks = chunk->next;
    give_back(chunk);
  }
  give_back_lone(self.result_buffer);
  while (LoneBlock *block = self.lone_blocks) {
    self.lone_blocks = block->next;
    disown(block);
  }
}

size_t bytes_in_use() {
  Thread &self = thread();
  size_t bytes = self.large_bytes;
  for (Chunk *chunk = self.chunks; chunk; chunk = chunk->next)
    if (chunk->size_class != task_class)
      bytes += chunk->capacity * block_size(chunk->size_class);
  for (unsigned size_class = 0; size_class < task_class; ++size_class)
    for (FreeBlock *block = self.free[size_class]; block; block = block->next)
      bytes -= block_size(size_class);
  return bytes;
}

void visit_memory(lull_range_visitor visit, void *context) {
  Thread &self = thread();
  for (unsigned size_class = 0; size_class < task_class; ++size_class)
    for (FreeBlock *block = self.free[size_class]; block; block = block->next)
      memset(block + 1, 0, block_size(size_class) - sizeof(FreeBlock));
  for (FreeBlock *block = self.free[task_class]; block; block = block->next)
    reinterpret_cast<Task *>(block)->payload = {};

  for (Chunk *chunk = self.chunks; chunk; chunk = chunk->next)
    visit(chunk->blocks(), chunk->blocks() + chunk->capacity * block_size(chunk->size_class),
          context);
  for (LoneBlock *block = self.lone_blocks; block; block = block->next)
    visit(block + 1, reinterpret_cast<char *>(block) + block->size, context);
}

void for_each_task(void (*visit)(Task *task, void *context), void *context) {
  for (Chunk *chunk = thread().chunks; chunk; chunk = chunk->next) {
    if (chunk->size_class != task_class)
      continue;
    auto *tasks = reinterpret_cast<Task *>(chunk->blocks());
    for (size_t i = 0; i < chunk->capacity; ++i)
      if (tasks[i].wait != Wait::unused)
        visit(&tasks[i], context);
  }
}

} // namespace lull::rt
