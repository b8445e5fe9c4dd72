#include "visa/analysis/dominators.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <vector>

namespace spillway::visa {
namespace {

struct PostOrder : boost::default_dfs_visitor {
  template <typename Graph>
  void finish_vertex(size_t vertex, const Graph& /*graph*/) {
    order->emplace_back(static_cast<int>(vertex));
  }

  std::vector<BlockId>* order = nullptr;
};

std::vector<BlockId> ReachableInPostOrder(const FlowGraph& graph) {
  boost::adjacency_list<> edges(graph.size());
  for (const BlockId from : graph.ids()) {
    for (const BlockId to : graph.successors(from)) boost::add_edge(from.index(), to.index(), edges);
  }
  std::vector<BlockId> order;
  std::vector<boost::default_color_type> colors(graph.size(), boost::white_color);
  for (const Routine& routine : graph.routines()) {
    boost::depth_first_visit(edges, routine.blocks.first.index(), PostOrder{{}, &order}, colors.data());
  }
  return order;
}

}  // namespace

// Cooper, Harvey and Kennedy's iteration. Boost's Lengauer-Tarjan recurses once for each block of a long path,
// which large kernels cannot afford.
Dominators::Dominators(const FlowGraph& graph) : parent_(graph.size()) {
  const std::vector<BlockId> order = ReachableInPostOrder(graph);
  IdVector<BlockId, int> rank(graph.size());
  for (int i = 0; i < Count(order); ++i) rank[order[i]] = i;
  const auto common = [&](BlockId a, BlockId b) {
    while (a != b) rank[a] < rank[b] ? a = parent_[a] : b = parent_[b];
    return a;
  };
  for (const Routine& routine : graph.routines()) parent_[routine.blocks.first] = routine.blocks.first;
  for (bool changed = true; changed;) {
    changed = false;
    for (auto block = order.rbegin(); block != order.rend(); ++block) {
      if (parent_[*block] == *block) continue;
      BlockId parent;
      for (const BlockId from : graph.predecessors(*block)) {
        if (parent_[from].valid()) parent = parent.valid() ? common(from, parent) : from;
      }
      changed |= std::exchange(parent_[*block], parent) != parent;
    }
  }
  for (const Routine& routine : graph.routines()) parent_[routine.blocks.first] = BlockId();
}

bool Dominators::Dominates(BlockId dominator, BlockId block) const {
  while (block.valid() && block != dominator) block = parent_[block];
  return block.valid();
}

bool Dominators::IsReducible(const LoopForest& forest, LoopId loop) const {
  int ways_in = 0;
  for (const BlockId block : IdRange<BlockId>{forest.loops()[loop].header, forest.loops()[loop].last.next()}) {
    if (forest.Contains(loop, block) && !(parent_[block].valid() && forest.Contains(loop, parent_[block]))) ++ways_in;
  }
  return ways_in == 1;
}

}  // namespace spillway::visa
