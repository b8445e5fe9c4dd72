#include "regalloc/check/snapshot.h"

#include <algorithm>

namespace spillway::regalloc::check {

Snapshot Meet(const Snapshot& a, const Snapshot& b, const RowTable& rows) {
  Snapshot met;
  met.reserve(std::max(a.size(), b.size()));
  uint64_t defined_in_a = 0;
  uint64_t defined_in_b = 0;
  auto next_a = a.begin();
  auto next_b = b.begin();
  while (next_a != a.end() || next_b != b.end()) {
    const bool from_a = next_b == b.end() || (next_a != a.end() && !Precedes(*next_b, *next_a));
    const bool from_b = next_a == a.end() || (next_b != b.end() && !Precedes(*next_a, *next_b));
    Holding holding = from_a ? *next_a : *next_b;
    const uint64_t in_a = from_a ? (next_a++)->mask : 0;
    const uint64_t in_b = from_b ? (next_b++)->mask : 0;
    if (rows.IsSymbol(holding.value)) {
      holding.mask = in_a & in_b;
    } else if (holding.place.valid()) {
      holding.mask = (in_a | in_b) & (in_a | ~defined_in_a) & (in_b | ~defined_in_b);
    } else {
      defined_in_a = in_a;
      defined_in_b = in_b;
      holding.mask = in_a | in_b;
    }
    if (holding.mask != 0) met.push_back(holding);
  }
  return met;
}

}  // namespace spillway::regalloc::check
