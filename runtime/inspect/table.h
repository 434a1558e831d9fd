// A hash table from numbers to numbers, for the length of one report.
#pragma once

#include "core/atomics.h"

namespace lull::rt {

inline uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

class Table {
public:
  Table() = default;
  Table(const Table &) = delete;
  ~Table() { free(entries); }

  /// Zero if the key, which is not zero, is new. The reference holds until the next call.
  [[gnu::noinline]] uintptr_t &operator[](uint64_t key) {
    if (count * 2 >= capacity)
      grow();
    Entry &entry = place_of(key);
    count += entry.key == 0;
    entry.key = key;
    return entry.value;
  }

  uintptr_t &operator[](const void *address) {
    return (*this)[uint64_t{reinterpret_cast<uintptr_t>(address)}];
  }

private:
  struct Entry {
    uint64_t key;
    uintptr_t value;
  };

  Entry &place_of(uint64_t key) {
    for (uint64_t index = mix(0, key);; ++index)
      if (Entry &entry = entries[index & (capacity - 1)]; entry.key == key || entry.key == 0)
        return entry;
  }

  void grow() {
    Entry *old = entries;
    size_t old_capacity = capacity;
    capacity = capacity ? capacity * 2 : 16;
    entries = zeroed_heap_block<Entry>(capacity * sizeof(Entry));
    for (size_t i = 0; i < old_capacity; ++i)
      if (old[i].key)
        place_of(old[i].key) = old[i];
    free(old);
  }

  Entry *entries = nullptr;
  size_t capacity = 0;
  size_t count = 0;
};

} // namespace lull::rt
