// A hierarchical timer wheel with a resolution of one nanosecond. Arming and cancelling take
// constant time, and timers leave by deadline, then by age, with no comparison sort.
//
// A deadline is seven digits of nine bits. A timer sits at the level of the highest digit in which
// it differs from the wheel's time, in the slot of that digit. So slots in index order are in time
// order, and when time reaches a slot its timers move down, in order, to finer ones.
//
// A timer is a waiter whose payload is its deadline; `unlink` cancels it.
#pragma once

#include "core/wait.h"

namespace lull::rt {

/// Zero bytes are an empty wheel.
struct Wheel {
  /// Only while the wheel is empty. It spares new timers the moves down from a time long past.
  void restart_at(int64_t now) { time = uint64_t(now); }

  /// The deadline must not be before the last time given to the wheel.
  void insert(Waiter *timer) {
    auto deadline = uint64_t(timer->payload.number);
    unsigned level = unsigned(63 - __builtin_clzll((deadline ^ time) | 1)) / digit_bits;
    unsigned slot = level * radix + unsigned(deadline >> (level * digit_bits)) % radix;
    if (!slots[slot].first) {
      marks[slot / 64] |= uint64_t{1} << (slot % 64);
      marked_words |= uint64_t{1} << (slot / 64);
    }
    append(slots[slot], timer);
  }

  /// The earliest deadline, or a time before it at which to ask again. The wheel is not empty.
  int64_t next_due();

  /// Takes out the earliest timer if it is due, or returns null.
  Waiter *take_due(int64_t now);

private:
  static constexpr unsigned digit_bits = 9;
  static constexpr unsigned radix = 1 << digit_bits;
  static constexpr unsigned slot_count = 63 / digit_bits * radix;
  /// Its slots span 0.26 ms. Those above fill in the order of arming, which is much like that of
  /// memory, and those below from a slot that has just been read.
  static constexpr unsigned crowded_level = 2;

  /// `slot_count` if the wheel is empty.
  unsigned earliest_slot();
  uint64_t start_of(unsigned slot) const;
  void warm_from(unsigned slot);

  uint64_t time;
  /// The start of the last slot that `warm_from` has read.
  uint64_t warm_until;
  /// A bit for each word of `marks` that is not zero.
  uint64_t marked_words;
  /// A bit for each slot that may hold timers.
  uint64_t marks[slot_count / 64];
  WaitList slots[slot_count];
};

} // namespace lull::rt
