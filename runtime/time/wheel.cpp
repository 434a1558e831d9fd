// Finds the wheel's earliest timer, moving timers down as time reaches their slots.
#include "time/wheel.h"

namespace lull::rt {

unsigned Wheel::earliest_slot() {
  while (marked_words) {
    unsigned word = __builtin_ctzll(marked_words);
    unsigned slot = word * 64 + __builtin_ctzll(marks[word]);
    if (slots[slot].first)
      return slot;
    marks[word] &= marks[word] - 1;
    if (!marks[word])
      marked_words &= marked_words - 1;
  }
  return slot_count;
}

uint64_t Wheel::start_of(unsigned slot) const {
  unsigned shift = slot / radix * digit_bits;
  return ((time >> shift) / radix * radix + slot % radix) << shift;
}

int64_t Wheel::next_due() {
  // Reading a short slot saves waking once for each level.
  constexpr unsigned longest_read = 16;
  unsigned slot = earliest_slot();
  int64_t earliest = INT64_MAX;
  unsigned read = 0;
  for (Waiter *timer = slots[slot].first; !is_list_end(timer); timer = timer->next) {
    if (++read > longest_read)
      return int64_t(start_of(slot));
    if (timer->payload.number < earliest)
      earliest = timer->payload.number;
  }
  return earliest;
}

// Timers lie all over memory, so following one slot's list waits for a cache miss at each step.
// Following several side by side overlaps the misses, and leaves the timers in the cache.
void Wheel::warm_from(unsigned slot) {
  constexpr unsigned abreast = 16;
  Waiter *cursors[abreast];
  unsigned count = 0;
  for (unsigned last = slot | (abreast - 1); slot <= last; ++slot)
    if (slots[slot].first)
      cursors[count++] = slots[slot].first;
  warm_until = start_of(slot - 1);
  while (count > 1)
    for (unsigned i = 0; i < count; ++i) {
      Waiter *next = cursors[i]->next;
      __builtin_prefetch(next);
      __builtin_prefetch(&next->payload);
      cursors[i] = is_list_end(next) ? cursors[--count] : next;
    }
}

Waiter *Wheel::take_due(int64_t now) {
  for (;;) {
    unsigned slot = earliest_slot();
    if (slot == slot_count || start_of(slot) > uint64_t(now)) {
      time = uint64_t(now);
      return nullptr;
    }
    time = start_of(slot);
    Waiter *timer = slots[slot].first;
    if (slot < radix || (is_list_end(timer->next) && timer->payload.number <= now))
      return take_first(slots[slot]);
    if (slot / radix == crowded_level && time > warm_until)
      warm_from(slot);
    slots[slot] = {};
    while (!is_list_end(timer)) {
      Waiter *next = timer->next;
      insert(timer);
      timer = next;
    }
  }
}

} // namespace lull::rt
