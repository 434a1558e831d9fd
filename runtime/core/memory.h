// Per-thread pools for frames, pinned locals and tasks: one free list for each size class.
#pragma once

#include "core/state.h"

namespace lull::rt {

/// Straight from the process's allocator, for any thread to give back. Never null.
void *obtain(size_t size);
void give_back(void *memory, size_t size);

/// The same for a block that belongs to this thread, so that `visit_memory` finds it.
void *obtain_lone(size_t size);
/// From any thread. Null is ignored.
void give_back_lone(void *memory);

void *refill(unsigned size_class);
void *allocate_large(size_t size);
void release_large(void *block, size_t size);

inline void *take_block(unsigned size_class) {
  FreeBlock *block = thread().free[size_class];
  if (!block) [[unlikely]]
    return refill(size_class);
  thread().free[size_class] = block->next;
  return block;
}

inline void give_block(void *memory, unsigned size_class) {
  auto *block = static_cast<FreeBlock *>(memory);
  block->next = thread().free[size_class];
  thread().free[size_class] = block;
}

/// At least one byte, aligned to `abi::grain`. Never null. It must be released on this thread.
inline void *allocate(size_t size) {
  if (size > abi::largest_small_block) [[unlikely]]
    return allocate_large(size);
  return take_block(abi::small_class(size));
}

/// Whether `allocate` would only have to pop a list.
inline bool has_small_block(size_t size) {
  return size <= abi::largest_small_block && thread().free[abi::small_class(size)];
}

inline void release(void *block, size_t size) {
  if (size > abi::largest_small_block) [[unlikely]]
    return release_large(block, size);
  give_block(block, abi::small_class(size));
}

/// Returns unused chunks to the allocator if most tasks have ended since the pools last grew.
/// That can take a while, so call it when no work is near. Returns whether it did.
bool trim_memory();
void release_all_memory();

/// Pooled bytes that are handed out, tasks apart.
size_t bytes_in_use();

/// Visits this thread's chunks and lone blocks, after wiping the free blocks in them. It follows no
/// chain of frames, so it may be called from the allocator while one is half linked.
void visit_memory(lull_range_visitor visit, void *context);

/// Visits every task of this thread that is unfinished or still has a handle.
void for_each_task(void (*visit)(Task *task, void *context), void *context);

} // namespace lull::rt
