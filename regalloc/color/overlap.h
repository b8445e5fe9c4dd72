// What a rule about overlap comes to in registers.
#pragma once

#include "spillway/problem.h"

namespace spillway::regalloc {

inline host::Overlap RuleBetween(const host::Operand& result, const host::Operand& source) {
  return result.overlap == host::Overlap::kApart ? host::Overlap::kApart : source.overlap;
}

// Of a result's first register less that of a source: those from `low` to `high`, if any.
struct Distances {
  int low = 1;
  int high = 0;
  bool but_zero = false;

  bool empty() const { return low > high || (but_zero && low == high); }
};

// The two `can_coincide` if they have as many rows, and start at the same unit of the first.
inline Distances BarredDistances(host::Overlap rule, int result_rows, int source_rows, bool can_coincide) {
  if (rule == host::Overlap::kAny) return {};
  if (rule == host::Overlap::kHalves) return {source_rows - 1, source_rows - 1};
  return {1 - result_rows, source_rows - 1, rule != host::Overlap::kApart && can_coincide};
}

}  // namespace spillway::regalloc
