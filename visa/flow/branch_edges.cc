#include "visa/flow/branch_edges.h"

#include <algorithm>

namespace spillway::visa {

void AddChannelEdges(const BlockExit& exit, bool diverges, std::vector<FlowEdge>& edges) {
  const BlockId next = exit.block.next();
  const auto add = [&](BlockId to, bool waits) {
    edges.push_back({exit.block, to, diverges && waits ? Passage::kChannels : Passage::kBoth});
  };
  if (exit.falls_through) add(next, exit.target <= next);
  if (exit.target.valid() && !(exit.falls_through && exit.target == next)) add(exit.target, exit.target > exit.block);
}

void AddThreadEdges(const IdVector<BlockId, BlockId>& from, std::span<const BlockExit> divergent,
                    std::vector<FlowEdge>& edges) {
  const IdVector<BlockId, BlockId> next_stop = FindNextStops(from);
  IdVector<BlockId, BlockId> reach(from.size());  // how far a thread that lands here may have to go
  auto pending = divergent.begin();
  for (const BlockId block : from.ids()) {
    if (const BlockId stop = next_stop[block]; reach[block] > block && stop.valid()) {
      edges.push_back({block, stop, Passage::kSkip});
      reach[stop] = std::max(reach[stop], reach[block]);
    }
    if (pending == divergent.end() || pending->block != block) continue;
    const BlockExit& exit = *pending++;
    if (exit.ends_routine) continue;
    const BlockId stop = from[block.next()].valid() ? block.next() : next_stop[block.next()];
    if (!stop.valid() || (exit.target <= block && exit.falls_through)) continue;
    if (stop != exit.target && !(stop == block.next() && exit.falls_through))
      edges.push_back({block, stop, Passage::kThread});
    reach[stop] = std::max(reach[stop], exit.target);
  }
}

}  // namespace spillway::visa
