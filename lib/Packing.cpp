#include "Packing.h"

#include <map>

using namespace llvm;
using namespace lull;

namespace {

/// Bytes that items use one after another.
struct Room {
  uint64_t Size = 0;
  Align Alignment;
  SmallVector<uint64_t *, 1> Offsets;
};

/// A linear scan: each item takes the free room that fits it best, or widens the largest.
std::vector<Room> shareRooms(ArrayRef<PackedItem> Items) {
  SmallVector<PackedItem> Sorted(Items);
  stable_sort(Sorted, [](const PackedItem &Left, const PackedItem &Right) {
    return Left.Lifetime.First < Right.Lifetime.First;
  });
  std::vector<Room> Rooms;
  std::multimap<Position, size_t> BusyUntil;
  std::multimap<uint64_t, size_t> FreeBySize;
  for (const PackedItem &Item : Sorted) {
    for (; !BusyUntil.empty() && BusyUntil.begin()->first < Item.Lifetime.First;
         BusyUntil.erase(BusyUntil.begin()))
      FreeBySize.emplace(Rooms[BusyUntil.begin()->second].Size, BusyUntil.begin()->second);
    size_t Chosen = Rooms.size();
    if (FreeBySize.empty()) {
      Rooms.emplace_back();
    } else {
      auto Best = FreeBySize.lower_bound(Item.Size);
      if (Best == FreeBySize.end())
        --Best;
      Chosen = Best->second;
      FreeBySize.erase(Best);
    }
    Room &R = Rooms[Chosen];
    // Distinct locals have distinct addresses, even empty ones.
    R.Size = std::max({R.Size, Item.Size, uint64_t{1}});
    R.Alignment = std::max(R.Alignment, Item.Alignment);
    R.Offsets.push_back(Item.Offset);
    BusyUntil.emplace(Item.Lifetime.Last, Chosen);
  }
  return Rooms;
}

} // namespace

uint64_t lull::pack(ArrayRef<PackedItem> Items, uint64_t Start) {
  std::vector<Room> Rooms = shareRooms(Items);
  stable_sort(Rooms,
              [](const Room &Left, const Room &Right) { return Left.Alignment > Right.Alignment; });
  // Falling alignment leaves only one gap worth filling, the one at the start.
  uint64_t GapEnd = Rooms.empty() ? Start : alignTo(Start, Rooms.front().Alignment);
  uint64_t End = GapEnd;
  for (const Room &R : Rooms) {
    uint64_t &Cursor = SaturatingAdd(alignTo(Start, R.Alignment), R.Size) <= GapEnd ? Start : End;
    Cursor = alignTo(Cursor, R.Alignment);
    for (uint64_t *Offset : R.Offsets)
      *Offset = Cursor;
    Cursor += R.Size;
  }
  return End;
}
