#include "regalloc/check/snapshot.h"

namespace spillway::regalloc::check {
namespace {

// A unit is held after either path if each path holds it or leaves it undefined.
template <typename Holdings>
Holdings MeetHoldings(const Holdings& a, uint64_t defined_in_a, const Holdings& b, uint64_t defined_in_b) {
  Holdings met;
  auto next_a = a.begin();
  auto next_b = b.begin();
  while (next_a != a.end() || next_b != b.end()) {
    const bool from_a = next_b == b.end() || (next_a != a.end() && !Precedes(*next_b, *next_a));
    const bool from_b = next_a == a.end() || (next_b != b.end() && !Precedes(*next_a, *next_b));
    Holding holding = from_a ? *next_a : *next_b;
    const uint64_t in_a = from_a ? (next_a++)->mask : 0;
    const uint64_t in_b = from_b ? (next_b++)->mask : 0;
    holding.mask = (in_a | in_b) & (in_a | ~defined_in_a) & (in_b | ~defined_in_b);
    if (holding.mask != 0) met.push_back(holding);
  }
  return met;
}

}  // namespace

ValueMap Snapshots::With(ValueMap map, std::span<const Entry> entries) {
  return forest_.Update(map, entries, [](uint32_t /*old*/, const Entry& entry) { return entry.number; });
}

uint32_t Snapshots::Restrict(uint32_t number, uint64_t mask) {
  const Whereabouts& all = known_[number];
  if ((all.defined & ~mask) == 0) return number;
  Whereabouts kept{all.defined & mask};
  for (Holding holding : all.copies) {
    holding.mask &= mask;
    if (holding.mask != 0) kept.copies.push_back(holding);
  }
  return known_.NumberOf(kept);
}

ValueMap Snapshots::Keep(ValueMap map, UnitSet units) {
  return forest_.Combine<Operation::kKeepHoldings>(
      map, units, [this](uint32_t number, uint32_t mask) { return Restrict(number, sets_.MaskOf(mask)); });
}

ValueMap Snapshots::Drop(ValueMap map, UnitSet units) {
  return forest_.Combine<Operation::kDropHoldings>(
      map, units, [this](uint32_t number, uint32_t mask) { return Restrict(number, ~sets_.MaskOf(mask)); });
}

Snapshot Snapshots::Meet(const Snapshot& a, const Snapshot& b) {
  const auto meet = [this](uint32_t x, uint32_t y) {
    const Whereabouts& first = known_[x];
    const Whereabouts& second = known_[y];
    return known_.NumberOf(
        {first.defined | second.defined, MeetHoldings(first.copies, first.defined, second.copies, second.defined)});
  };
  return {forest_.Combine<Operation::kMeetHoldings>(a.values, b.values, meet),
          MeetHoldings(a.symbols, kWholeRow, b.symbols, kWholeRow)};
}

}  // namespace spillway::regalloc::check
