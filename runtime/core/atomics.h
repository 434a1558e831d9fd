// Memory that threads share. The installed runtime is not instrumented, so these operations also
// tell ThreadSanitizer of the order that they give. All are sequentially consistent.
#pragma once

#include "core/state.h"

#include <stdlib.h>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void __tsan_acquire(void *address);
[[gnu::weak]] void __tsan_release(void *address);
}
#pragma GCC visibility pop

namespace lull::rt {

/// Zero bytes are a valid value.
template <class T> class Atomic {
public:
  T load() const { return acquired(__atomic_load_n(&value, __ATOMIC_SEQ_CST)); }
  T exchange(T next) { return acquired(__atomic_exchange_n(released(), next, __ATOMIC_SEQ_CST)); }
  /// Returns the new value.
  T add(T amount) { return acquired(__atomic_add_fetch(released(), amount, __ATOMIC_SEQ_CST)); }
  /// On failure, updates `expected`.
  bool replace(T &expected, T next) {
    return acquired(__atomic_compare_exchange_n(released(), &expected, next, false,
                                                __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  }

  // These two give no order.
  T peek() const { return __atomic_load_n(&value, __ATOMIC_RELAXED); }
  void poke(T next) { __atomic_store_n(&value, next, __ATOMIC_RELAXED); }

private:
  /// An instrumented runtime must prove its order without help.
  static constexpr bool annotate = !__has_feature(thread_sanitizer);

  T *released() {
    if (annotate && __tsan_release) [[unlikely]]
      __tsan_release(&value);
    return &value;
  }

  template <class Result> Result acquired(Result result) const {
    if (annotate && __tsan_acquire) [[unlikely]]
      __tsan_acquire(const_cast<T *>(&value));
    return result;
  }

  T value;
};

template <class T> Atomic<T> &as_atomic(T &plain) { return reinterpret_cast<Atomic<T> &>(plain); }

/// Memory that any thread may free, as pooled memory is not. Never null.
template <class T> T *heap_block(size_t size = sizeof(T)) {
  void *memory = malloc(size);
  if (!memory) [[unlikely]]
    fatal("out of memory: %zu bytes were refused", size);
  return static_cast<T *>(memory);
}

template <class T> T *zeroed_heap_block(size_t size = sizeof(T)) {
  return static_cast<T *>(__builtin_memset(heap_block<void>(size), 0, size));
}

/// The same for an array that may exist already.
template <class T> void resize(T *&array, size_t count) {
  array = static_cast<T *>(reallocarray(static_cast<void *>(array), count, sizeof(T)));
  if (!array)
    fatal("out of memory: an array of %zu items was refused", count);
}

} // namespace lull::rt
