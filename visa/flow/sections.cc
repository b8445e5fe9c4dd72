#include "visa/flow/sections.h"

#include <algorithm>
#include <vector>
#include "visa/flow/searches.h"

namespace spillway::visa {
namespace {

// The search for a section gives up after this many steps for each edge into its end, which keeps it linear.
constexpr int kStepsForEachEdge = 16;

}  // namespace

IdVector<BlockId, Sections::Edges> Sections::FindEdges(const FlowGraph& graph) {
  IdVector<BlockId, Edges> edges;
  for (const BlockId block : graph.ids()) edges.Add({block, block, block, block});
  const auto add = [&](BlockId from, BlockId to) {
    edges[from].lowest_to = std::min(edges[from].lowest_to, to);
    edges[from].highest_to = std::max(edges[from].highest_to, to);
    edges[to].lowest_from = std::min(edges[to].lowest_from, from);
    edges[to].highest_from = std::max(edges[to].highest_from, from);
  };
  std::vector<int> starts;
  std::vector<int> ends;
  std::vector<Arc> arcs;
  for (const BlockId block : graph.ids()) {
    for (const BlockId to : graph.physical_successors(block)) add(block, to);
    if (graph[block].skips_to.valid()) add(block, graph[block].skips_to);
    // Channels that wait at the block tie it to all that runs meanwhile.
    if (graph[block].waits_from.valid())
      edges[block].lowest_from = std::min(edges[block].lowest_from, graph[block].waits_from);
    if (graph.successors(block).empty()) ends.push_back(block.index());
    for (const BlockId to : graph.successors(block)) arcs.emplace_back(block.index(), to.index());
  }
  for (const Routine& routine : graph.routines()) starts.push_back(routine.blocks.first.index());
  const std::vector<bool> runs = ReachedFrom(graph.size(), arcs, starts);
  for (auto& [from, to] : arcs) std::swap(from, to);
  const std::vector<bool> ending = ReachedFrom(graph.size(), arcs, ends);
  for (const BlockId block : graph.ids())
    edges[block].on_a_path = runs[block.index()] && ending[block.index()] && !graph.successors(block).empty();
  return edges;
}

// Grows a run backwards from `next`, over whole sections where it can, until no edge crosses its sides.
BlockId Sections::FindShortest(const IdVector<BlockId, Edges>& edges, BlockId next, int most_steps) const {
  BlockId needed = edges[next].lowest_from;
  if (needed == next) return {};
  for (BlockId first = next.previous(); first.valid() && most_steps > 0; --most_steps) {
    const Edges& of_first = edges[first];
    if (!of_first.on_a_path || of_first.highest_to > next) return {};
    needed = std::min(needed, of_first.lowest_to);
    if (needed >= first) return first;
    if (of_first.highest_from >= next) return {};
    needed = std::min(needed, of_first.lowest_from);
    const BlockId hop = LongestBefore(first, needed.previous());
    first = hop.valid() ? hop : first.previous();
  }
  return {};
}

// The jumps are those of a skew-binary list, so any end of a chain is a logarithmic number of them away.
Sections::Sections(const FlowGraph& graph) : ends_(graph.size()) {
  const IdVector<BlockId, Edges> edges = FindEdges(graph);
  for (const BlockId next : graph.ids()) {
    End& end = ends_[next];
    end.start = end.longest = FindShortest(edges, next, kStepsForEachEdge * Count(graph.predecessors(next)));
    end.jump = next;
    if (!end.start.valid() || !ends_[end.start].start.valid() || edges[end.start].highest_from >= next) continue;
    const End& before = ends_[end.start];
    const End& far = ends_[before.jump];
    end.longest = before.longest;
    end.length = before.length + 1;
    end.jump = before.length - far.length == far.length - ends_[far.jump].length ? far.jump : end.start;
  }
}

BlockId Sections::Extend(BlockId next, BlockId limit) const {
  if (ends_[next].longest > limit) return ends_[next].longest;
  // The chain goes on beyond the limit, so this stops before its first end.
  while (ends_[ends_[next].start].start > limit) {
    const BlockId jump = ends_[next].jump;
    next = ends_[jump].start > limit ? jump : ends_[next].start;
  }
  return ends_[next].start;
}

}  // namespace spillway::visa
