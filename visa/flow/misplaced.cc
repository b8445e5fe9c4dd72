#include "visa/flow/misplaced.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "visa/support/id.h"

namespace spillway::visa {

void OrderJudge::AddInstruction(bool starts_block, bool is_barrier) {
  const bool starts_run = std::exchange(follows_barrier_, is_barrier) || is_barrier || starts_block;
  steps_.push_back({starts_run ? Count(steps_) : steps_.back().run});
}

void OrderJudge::Touch(int owner, int unit, bool writes) { steps_.back().accesses.push_back({{owner, unit}, writes}); }

bool OrderJudge::IsPermutation(std::span<const int> order) const {
  std::vector<bool> seen(steps_.size());
  return order.size() == steps_.size() && std::ranges::all_of(order, [&](int old) {
           if (old < 0 || old >= Count(seen) || seen[old]) return false;
           seen[old] = true;
           return true;
         });
}

std::optional<int> OrderJudge::FindMisplaced(std::span<const int> order) const {
  absl::flat_hash_map<std::pair<int, int>, int> writes;
  const auto run = [&](const Step& step) {
    std::vector<int> found;
    found.reserve(step.accesses.size());
    for (const Access& access : step.accesses) found.push_back(writes[access.unit]);
    for (const Access& access : step.accesses) writes[access.unit] += access.writes ? 1 : 0;
    return found;
  };
  std::vector<std::vector<int>> expected;
  expected.reserve(steps_.size());
  for (const Step& step : steps_) expected.push_back(run(step));
  writes.clear();
  for (int position = 0; position < Count(order); ++position) {
    const int old = order[position];
    if (steps_[old].run != steps_[position].run || run(steps_[old]) != expected[old]) return old;
  }
  return std::nullopt;
}

}  // namespace spillway::visa
