#include "spill/ranges/exits.h"

namespace spillway::spill {

ExitFinder::ExitFinder(const visa::FlowGraph& graph) : leaves_(graph.size()), nodes_(2 * static_cast<size_t>(leaves_)) {
  for (const visa::BlockId block : graph.ids()) {
    const std::span<const visa::BlockId> successors = graph.physical_successors(block);
    if (successors.empty()) continue;
    nodes_[leaves_ + block.index()] = {std::ranges::min(successors),
                                       std::max(std::ranges::max(successors), graph[block].skips_to),
                                       graph[block].callee.valid()};
  }
  for (int node = leaves_ - 1; node >= 1; --node) {
    const Reach& left = nodes_[2 * node];
    const Reach& right = nodes_[2 * node + 1];
    nodes_[node] = {std::min(left.lowest, right.lowest), std::max(left.highest, right.highest),
                    left.calls || right.calls};
  }
}

}  // namespace spillway::spill
