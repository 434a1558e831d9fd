// Carries a value of any type in the one word that the C API passes: a small trivially copyable one
// as its bytes, and any other in a box.
#ifndef LULL_CXX_WORD_HPP
#define LULL_CXX_WORD_HPP

#include "errors.hpp"

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>

namespace lull::detail {

/// Memory from the thread's pools where they can align it, unless it must cross threads.
template <class T, bool crosses_threads> struct Storage {
  static constexpr bool pooled = !crosses_threads && alignof(T) <= LULL_ALLOCATE_ALIGNMENT;

  static void *allocate() {
    if constexpr (pooled)
      return lull_allocate(sizeof(T));
    else
      return ::operator new(sizeof(T), std::align_val_t{alignof(T)});
  }

  static void release(void *memory) noexcept {
    if constexpr (pooled)
      lull_release(memory, sizeof(T));
    else
      ::operator delete(memory, std::align_val_t{alignof(T)});
  }

  static void destroy(T *value) noexcept {
    value->~T();
    release(value);
  }
};

/// Owns a T behind a word.
template <class T, bool crosses_threads = false> class Box {
  using Memory = Storage<T, crosses_threads>;

public:
  explicit Box(void *word) noexcept : value_(static_cast<T *>(word)) {}

  template <class From> static void *pack(From &&value) {
    Handle<void, Memory::release> memory(Memory::allocate());
    ::new (memory.get()) T(std::forward<From>(value));
    return memory.take();
  }

  T &operator*() noexcept { return *value_.get(); }
  void *take() noexcept { return value_.take(); }

private:
  Handle<T, Memory::destroy> value_;
};

/// Room for a trivially copyable T, which need have no default constructor.
template <class T> union Bytes {
  Bytes() noexcept {}
  T value;
};

/// The same face as Box, for a T that is the word.
template <class T> class Unboxed {
public:
  explicit Unboxed(void *word) noexcept {
    std::memcpy(static_cast<void *>(&bytes_), static_cast<void *>(&word), sizeof(T));
  }

  static void *pack(const T &value) noexcept {
    void *word = nullptr;
    if constexpr (!std::is_empty_v<T>)
      std::memcpy(static_cast<void *>(&word), __builtin_addressof(value), sizeof(T));
    return word;
  }

  T &operator*() noexcept { return bytes_.value; }

private:
  Bytes<T> bytes_;
};

template <class T>
constexpr bool fits_in_word = std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(void *);

template <class T> using Word = std::conditional_t<fits_in_word<T>, Unboxed<T>, Box<T>>;

} // namespace lull::detail

#endif
