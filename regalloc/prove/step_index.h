// Finds the steps that concern a slice, so that a claim jumps over all others.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "regalloc/prove/script.h"
#include "visa/support/lists.h"

namespace spillway::regalloc::prove {

class StepIndex {
 public:
  StepIndex(const Layout& layout, const Script& script);

  // The last step before `point` that names the slice's row, writes near its address or calls a subroutine, if any.
  StepId Latest(const Slice& slice, StepId point) const;
  std::span<const StepId> CallsOf(int callee) const { return calls_of_[callee]; }

 private:
  // Storage is cut into buckets of one register. Calls `visit` with the address of each that the units touch.
  template <typename Visitor>
  void ForEachBucket(const Slice& slice, Address address, Visitor visit) const;

  std::vector<int> bucket_bits_;  // by file, and for the spill area
  Lists<RowId, StepId> of_row_;
  absl::flat_hash_map<Address, std::vector<StepId>> of_bucket_;
  std::vector<StepId> calls_;
  Lists<int, StepId> calls_of_;
};

}  // namespace spillway::regalloc::prove
