#include "regalloc/prove/step_index.h"

#include <algorithm>
#include <bit>

namespace spillway::regalloc::prove {
namespace {

StepId LastBefore(std::span<const StepId> steps, StepId point) {
  const auto after = std::lower_bound(steps.begin(), steps.end(), point);
  return after == steps.begin() ? StepId() : after[-1];
}

}  // namespace

template <typename Visitor>
void StepIndex::ForEachBucket(const Slice& slice, Address address, Visitor visit) const {
  if (address == kNoAddress) return;
  const Address first = address + std::countr_zero(slice.mask) * slice.unit_bits;
  const Address end = address + (64 - std::countl_zero(slice.mask)) * slice.unit_bits;
  const int file = Layout::FileAt(first);
  const int bits = bucket_bits_[file];
  for (Address bucket = first - (first - Layout::StartOf(file)) % bits; bucket < end; bucket += bits) visit(bucket);
}

StepIndex::StepIndex(const Layout& layout, const Script& script) {
  const host::Problem& problem = layout.problem();
  for (int file = 0; file < layout.memory(); ++file) bucket_bits_.push_back(layout.file(file).register_bits());
  bucket_bits_.push_back(8 * 64);
  for (int variable = 0; variable < Count(problem.variables); ++variable) {
    const std::vector<Stop>& route = layout.RouteOf(variable);
    if (route.back().file == layout.memory())
      bucket_bits_.back() = std::min(bucket_bits_.back(), bucket_bits_[route.end()[-2].file]);
  }
  std::vector<std::pair<RowId, StepId>> rows;
  std::vector<std::pair<int, StepId>> calls;
  for (const StepId id : script.steps.ids()) {
    const Step& step = script.steps[id];
    const auto add = [&](Address bucket) { of_bucket_[bucket].push_back(id); };
    if (step.action == Action::kCall) {
      calls_.push_back(id);
      calls.emplace_back(problem.instructions[step.instruction].callee, id);
    } else if (step.action != Action::kClobber) {
      rows.emplace_back(step.slice.row, id);
    }
    if (step.action != Action::kWrite && step.action != Action::kClobber) continue;
    ForEachBucket(step.slice, step.slice.address, add);
    ForEachBucket(step.slice, step.other, add);
  }
  of_row_.Build(layout.row_count(), rows);
  calls_of_.Build(Count(problem.blocks), calls);
}

StepId StepIndex::Latest(const Slice& slice, StepId point) const {
  StepId latest = std::max(LastBefore(of_row_[slice.row], point), LastBefore(calls_, point));
  ForEachBucket(slice, slice.address, [&](Address bucket) {
    const auto found = of_bucket_.find(bucket);
    if (found != of_bucket_.end()) latest = std::max(latest, LastBefore(found->second, point));
  });
  return latest;
}

}  // namespace spillway::regalloc::prove
