// What is known at the border between two blocks, and the meet of that knowledge where paths join.
#pragma once

#include <cstdint>
#include <vector>

#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {

// With a place: if a unit in `mask` is defined, the place holds it, `shift` bytes further up.
// With none: the units in `mask` may be defined and needed. The others count as held everywhere.
// A symbol has no entry of the second kind, and is always defined.
struct Holding {
  ValueId value;
  PlaceId place;
  int shift = 0;
  uint64_t mask = 0;

  friend bool operator==(const Holding&, const Holding&) = default;
};

inline bool Precedes(const Holding& a, const Holding& b) {
  if (a.value != b.value) return a.value < b.value;
  return a.place != b.place ? a.place < b.place : a.shift < b.shift;
}

// Sorted by Precedes.
using Snapshot = std::vector<Holding>;

// What is true after either path.
Snapshot Meet(const Snapshot& a, const Snapshot& b, const RowTable& rows);

}  // namespace spillway::regalloc::check
