#include "visa/flow/waits.h"

#include <algorithm>
#include <vector>

namespace spillway::visa {

Waits FindWaits(int blocks, std::span<const FlowEdge> edges) {
  Waits waits{IdVector<BlockId, BlockId>(blocks), IdVector<BlockId, BlockId>(blocks)};
  IdVector<BlockId, BlockId> back_to(blocks);
  for (const FlowEdge& edge : edges) {
    if (edge.to <= edge.from) LowerTo(back_to[edge.from], edge.to);
  }
  for (const FlowEdge& edge : edges) {
    if (edge.passage == Passage::kChannels)
      LowerTo(waits.from[edge.to], back_to[edge.from].valid() ? back_to[edge.from] : edge.from.next());
  }
  // A backward branch inside a range makes earlier blocks run while the channels wait. These are disjoint runs of the
  // blocks seen so far, each from the earliest block that it can get back to.
  std::vector<BlockId> run_starts;
  run_starts.reserve(blocks);
  const auto start_of_run = [&](BlockId block) { return *(std::ranges::upper_bound(run_starts, block) - 1); };
  for (const BlockId block : back_to.ids()) {
    BlockId& from = waits.from[block];
    if (from.valid() && from < block) from = start_of_run(from);
    run_starts.push_back(block);
    while (back_to[block].valid() && run_starts.back() > back_to[block]) run_starts.pop_back();
  }
  auto run = run_starts.begin();
  for (const BlockId block : back_to.ids()) {
    if (run + 1 != run_starts.end() && run[1] == block) ++run;
    waits.earliest[block] = *run;
  }
  return waits;
}

IdVector<BlockId, BlockId> FindNextStops(const IdVector<BlockId, BlockId>& from) {
  IdVector<BlockId, BlockId> next_stop(from.size());
  std::vector<BlockId> open;
  for (BlockId block = from.next_id().previous(); block.valid(); block = block.previous()) {
    while (!open.empty() && from[open.back()] > block) open.pop_back();
    if (!open.empty()) next_stop[block] = open.back();
    if (from[block].valid()) open.push_back(block);
  }
  return next_stop;
}

}  // namespace spillway::visa
