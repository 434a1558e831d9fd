/* The types and helpers of the generator's programs, in C and in C++. Each type T has make_T, which
 * spreads a number over it, and fold_T, which gathers every part of it back into one. */
#pragma once

#include "waits.h"
#include <stdarg.h>

typedef unsigned char u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef long double extended;
typedef u64 *pointer;
typedef u32 lanes __attribute__((vector_size(16)));
typedef u64 wide_lanes __attribute__((vector_size(32)));

typedef struct {
  u32 low;
  u8 high;
} small;
typedef struct {
  u64 whole;
  double real;
} pair;
typedef struct {
  u64 words[5];
} big;
typedef struct {
  u64 words[90];
} huge;
typedef struct {
  u64 word __attribute__((aligned(64)));
} aligned;

/* One instance's state. `fuel` bounds its calls, and `escaped` points to a caller's local. */
typedef struct {
  u64 trace, cell;
  int fuel;
  u64 *escaped;
  void *landing;
} context;

static inline u64 note(context *c, u64 value) {
  c->trace = (c->trace ^ value) * 0x100000001b3 + (c->trace >> 29);
  return value;
}

#define TYPE(T, made, folded)                                                                      \
  static inline T make_##T(u64 x) {                                                                \
    T v = made;                                                                                    \
    return v;                                                                                      \
  }                                                                                                \
  static inline u64 fold_##T(T v) { return folded; }
#define BRACED(...) {__VA_ARGS__}

TYPE(bool, x & 1, v)
TYPE(u8, (u8)x, v)
TYPE(u32, (u32)x, v)
TYPE(u64, x, v)
TYPE(u128, (u128)x << 61 | x, (u64)(v >> 64) + (u64)v)
TYPE(float, (float)(x & 0xffff), (u64)v)
TYPE(double, (double)(x >> 20), (u64)v)
TYPE(extended, (extended)(x >> 12), (u64)v)
TYPE(lanes, BRACED((u32)x, (u32)(x >> 32), 3, (u32)x * 5), v[0] + v[1] * 3 + v[2] * 5 + v[3])
TYPE(wide_lanes, BRACED(x, ~x, x * 3, x >> 9), v[0] + v[1] * 3 + v[2] * 5 + v[3])
TYPE(small, BRACED((u32)x, (u8)(x >> 40)), v.low * 3 + v.high)
TYPE(pair, BRACED(x, (double)(x >> 30)), v.whole + (u64)v.real)
TYPE(big, BRACED({x, x + 1, x * 3, ~x, x >> 7}),
     v.words[0] + v.words[1] * 3 + v.words[2] * 5 + v.words[3] * 7 + v.words[4])
TYPE(huge, BRACED({[0] = x, [44] = x * 7, [89] = ~x}),
     v.words[0] + v.words[20] + v.words[44] * 3 + v.words[89] * 5)
TYPE(aligned, BRACED(x), v.word)

/* Hides the address from the optimiser, which would otherwise trust the type. */
static inline u64 misalignment(const void *volatile address, size_t alignment) {
  return (uintptr_t)address % alignment;
}

typedef struct {
  context *c;
  u64 *previous;
} escape;

static inline escape begin_escape(context *c, u64 *local) {
  escape scope = {c, c->escaped};
  c->escaped = local;
  return scope;
}

static inline void end_escape(escape *scope) { scope->c->escaped = scope->previous; }

#ifdef __cplusplus
namespace std {
int uncaught_exceptions() noexcept;
}

/* Notices being moved in memory behind its back. */
struct object {
  object *self = this;
  u64 value;
  explicit object(u64 value) : value(value) {}
  object(const object &other) : value(other.value + (other.self != &other)) {}
  object &operator=(const object &other) {
    value = other.value;
    return *this;
  }
  ~object() { *static_cast<volatile u64 *>(&self->value) = 0xdead; }
};
static inline object make_object(u64 x) { return object(x); }
static inline u64 fold_object(const object &v) { return v.self->value + (v.self != &v); }

struct error {
  context *c;
  u64 value;
  ~error() { note(c, value + 1); }
};
struct derived_error : error {};

template <bool waits> struct guard {
  context *c;
  u64 value;
  guard(context *c, u64 value) : c(c), value(value) {}
  ~guard() {
    if (waits)
      fuzz_wait();
    note(c, value + std::uncaught_exceptions());
  }
};

/* A class with both as bases needs a thunk for the second. */
struct first_base {
  u64 padding = 1;
  virtual u64 other() { return padding; }
};
struct callable {
  virtual u64 call(context *c, u64 x) = 0;
};
#endif
