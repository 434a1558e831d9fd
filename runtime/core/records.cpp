// Counted, pooled blocks, in which AsyncBuilder keeps a typed task's arguments and result.
#include "core/state.h"

namespace {

/// Lies just before the record.
struct alignas(LULL_ALLOCATE_ALIGNMENT) Header {
  size_t block_size;
  uint32_t offset;
  uint32_t holders;
};

Header &header_of(void *record) { return static_cast<Header *>(record)[-1]; }

} // namespace

/// It starts with two holders: the handle and the task.
LULL_ABI_EXPORT void *LULL_ABI(record_new)(size_t size, size_t alignment) {
  size_t block_size = size + (alignment > sizeof(Header) ? alignment : sizeof(Header));
  auto *block = static_cast<char *>(lull_allocate(block_size));
  char *record = __builtin_align_up(block + sizeof(Header), alignment);
  header_of(record) = {block_size, uint32_t(record - block), 2};
  return record;
}

LULL_ABI_EXPORT void LULL_ABI(record_retain)(void *record) { ++header_of(record).holders; }

LULL_ABI_EXPORT void LULL_ABI(record_release)(void *record) {
  Header &header = header_of(record);
  if (--header.holders == 0)
    lull_release(static_cast<char *>(record) - header.offset, header.block_size);
}
