// Colours a graph once in each order of nodes, and keeps the best result.
#include <tuple>

#include "regalloc/graph/graph_problem.h"
#include "spillway/graph.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway {
namespace {

// One more than the highest pre-assigned colour.
absl::StatusOr<int> EndOfPrecolors(const InterferenceGraph& graph) {
  const std::span<const GraphNode> nodes = graph.nodes();
  int end = 0;
  for (int a = 0; a < graph.node_count(); ++a) {
    if (!nodes[a].precolor) continue;
    const int first = *nodes[a].precolor;
    end = std::max(end, first + nodes[a].size);
    for (const int b : graph.NeighborsOf(a)) {
      if (nodes[b].precolor >= first && nodes[b].precolor < first + nodes[a].size)
        return BadInput("nodes ", a, " and ", b, " interfere, and their pre-colours overlap");
    }
  }
  return end;
}

GraphColoring SummarizeColors(const InterferenceGraph& graph, std::vector<int> colors) {
  GraphColoring coloring;
  for (int node = 0; node < graph.node_count(); ++node) {
    if (colors[node] == GraphColoring::kSpilled) {
      coloring.spilled.push_back(node);
      coloring.spill_cost += graph.nodes()[node].spill_cost;
    } else {
      coloring.colors_used = std::max(coloring.colors_used, colors[node] + graph.nodes()[node].size);
    }
  }
  for (const Affinity& affinity : graph.affinities()) {
    if (colors[affinity.a] >= 0 && colors[affinity.a] == colors[affinity.b]) coloring.affinity_met += affinity.weight;
  }
  coloring.colors = std::move(colors);
  return coloring;
}

// Whether each node finds room below that colour, wherever its neighbours are.
bool AlwaysFits(const InterferenceGraph& graph, int color_count) {
  int width = 1;
  int degree = 0;
  for (int node = 0; node < graph.node_count(); ++node) {
    width = std::max({width, graph.nodes()[node].size, graph.nodes()[node].alignment});
    degree = std::max(degree, Count(graph.NeighborsOf(node)));
  }
  return int64_t{degree + 1} * (width == 1 ? 1 : 3 * width) <= color_count;
}

template <typename Set>
std::optional<GraphColoring> BestOfAllOrders(const InterferenceGraph& graph, int color_count, bool may_spill) {
  using regalloc::NodeOrder;
  // Within a given number of colours, affinities matter more than using fewer.
  const auto rank = [may_spill](const GraphColoring& each) {
    return std::tuple(each.spill_cost, each.spilled.size(), may_spill ? 0 : each.colors_used, -each.affinity_met,
                      each.colors_used);
  };
  const auto differ = [](const GraphNode& a, const GraphNode& b) {
    return a.size != b.size || a.alignment != b.alignment || a.spill_cost != b.spill_cost;
  };
  const bool all_alike = std::ranges::adjacent_find(graph.nodes(), differ) == graph.nodes().end();
  std::optional<GraphColoring> best;
  for (const NodeOrder order : {NodeOrder::kSaturation, NodeOrder::kCardinality, NodeOrder::kWidth, NodeOrder::kCost}) {
    // These two then repeat the first.
    if (all_alike && (order == NodeOrder::kWidth || order == NodeOrder::kCost)) continue;
    std::optional<std::vector<int>> colors = regalloc::GraphProblem<Set>(graph, color_count, may_spill, order).Solve();
    if (!colors) continue;
    GraphColoring coloring = SummarizeColors(graph, *std::move(colors));
    if (!best || rank(coloring) < rank(*best)) best = std::move(coloring);
  }
  return best;
}

}  // namespace

absl::StatusOr<GraphColoring> Color(const InterferenceGraph& graph, std::optional<int> color_count) {
  SPILLWAY_RETURN_IF_ERROR(graph.status());
  const int limit = color_count.value_or(kMaxColors);
  if (limit < 1 || limit > kMaxColors) return BadInput("the number of colours must be from 1 to ", kMaxColors);
  SPILLWAY_ASSIGN_OR_RETURN(const int precolored, EndOfPrecolors(graph));
  if (precolored > limit) return BadInput("the pre-colours need ", precolored, " colours, and there are ", limit);

  // Smaller sets of colours are much the quicker. Most graphs fit the size of a register file, and sparse ones a word.
  std::optional<GraphColoring> best;
  constexpr int kWord = 64;
  if (precolored <= kWord && limit > kWord && AlwaysFits(graph, kWord))
    best = BestOfAllOrders<BitSet<kWord>>(graph, kWord, limit <= RegisterSet::kSize);
  const int narrow = std::min(limit, RegisterSet::kSize);
  if (!best && precolored <= narrow) best = BestOfAllOrders<RegisterSet>(graph, narrow, narrow == limit);
  if (!best && narrow < limit) best = BestOfAllOrders<BitSet<kMaxColors>>(graph, limit, color_count.has_value());
  if (!best) return DoesNotFit("found no room in ", limit, " colours for the nodes that may not be spilled");
  return *std::move(best);
}

}  // namespace spillway
