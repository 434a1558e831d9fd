// What lowered code and the runtime agree on. The pass reads these constants and the runtime
// asserts its structures against them. Any change here needs a new version: every symbol carries
// it, so code lowered for another version fails to link.
#ifndef LULL_ABI_H
#define LULL_ABI_H

#include <stddef.h>
#include <stdint.h>

#define LULL_ABI(name) lull_##name##_v1
#define LULL_ABI_SUFFIX "_v1"

namespace lull::abi {

/// A field's place on any target: some pointers, then some bytes.
struct Offset {
  unsigned pointers;
  unsigned bytes;
  constexpr unsigned on(unsigned pointer_size) const { return pointers * pointer_size + bytes; }
};

/// The per-thread state, `lull_thread_v1`.
namespace thread {
/// The result that a resumed general-form body receives.
constexpr Offset result{0, 0};
/// Where the next frame is linked. Not null exactly while the task is suspending.
constexpr Offset link{0, 8};
/// The function that an aware caller is about to call.
constexpr Offset callee{1, 8};
constexpr Offset task{2, 8};
constexpr Offset ready_tail{3, 8};
/// The frame to resume, for a body whose prototype cannot take it.
constexpr Offset resuming{4, 8};
/// The name of the function that is calling although it could not be lowered.
constexpr Offset blocker{5, 8};
/// The own address of an entry that did not find it in `callee`, if its symbol may have another.
constexpr Offset missed_entry{6, 8};
constexpr Offset free_list(unsigned size_class) { return {7 + size_class, 8}; }
} // namespace thread

namespace task {
constexpr Offset next{0, 0};
/// 16 bits each, so that one store sets both: what the current wait returns, and what it is for.
constexpr Offset status{2, 0};
constexpr Offset wait{2, 2};
/// 8 bits: what a wait that would suspend returns instead, or zero.
constexpr Offset refusal{2, 4};
constexpr Offset frame{2, 16};
constexpr Offset pins{3, 16};
constexpr uint16_t yielding = 0;
} // namespace task

namespace frame {
constexpr Offset function{0, 0};
constexpr Offset parent{1, 0};
/// 32 bits, absent when `has_state` is false. State `count + k` raises at await `k`.
constexpr Offset state{2, 0};
constexpr bool has_state(unsigned count, unsigned handlers) { return count > 1 || handlers > 0; }
} // namespace frame

/// A function's descriptor is `{resume, body, frame size, state count, handler count, text}`.
/// The states that have a handler come first. The text is the function's name, then with debug
/// information one record per state. A record lists the await's inlined frames, innermost first,
/// each as name, file and line. An empty name is the function's; an empty file is the last one.
namespace function {
constexpr Offset resume{0, 0};
constexpr Offset body{1, 0};
constexpr char before_record = '\x1d';
constexpr char between_frames = '\x1e';
constexpr char between_fields = '\x1f';
} // namespace function

/// A block of pinned locals.
namespace pin {
constexpr Offset below{0, 0};
/// 32 bits each: the block's size, and the low bits of the stack pointer when it was pushed.
constexpr Offset size{1, 0};
constexpr Offset depth{1, 4};
constexpr size_t largest = size_t{1} << 30;
constexpr unsigned header_size = 16;
} // namespace pin

/// How many integer arguments the runtime's own thunks pass.
constexpr unsigned register_arguments = 6;

/// A future's one word when it is complete.
constexpr uintptr_t future_complete = 1;

/// The alignment of every pooled block, and the step between small sizes.
constexpr unsigned grain = 16;
constexpr unsigned largest_small_block = 512;
constexpr unsigned small_class(size_t size) { return (unsigned(size) - 1) / grain; }

} // namespace lull::abi

#endif
