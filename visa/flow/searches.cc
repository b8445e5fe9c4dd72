#include "visa/flow/searches.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <numeric>

namespace spillway::visa {
namespace {

using SparseGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                       boost::no_property, unsigned>;

SparseGraph GraphOf(int nodes, std::span<const Arc> arcs) {
  return {boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), static_cast<unsigned>(nodes)};
}

// Lists nodes as the search leaves them, and notes a cycle instead of throwing as topological_sort does.
struct FinishOrder : boost::default_dfs_visitor {
  void back_edge(SparseGraph::edge_descriptor /*edge*/, const SparseGraph& /*graph*/) const { *cyclic = true; }
  void finish_vertex(unsigned node, const SparseGraph& /*graph*/) const { order->push_back(static_cast<int>(node)); }

  std::vector<int>* order = nullptr;
  bool* cyclic = nullptr;
};

}  // namespace

std::optional<std::vector<int>> SuccessorsFirst(int nodes, std::span<const Arc> arcs) {
  std::vector<int> order(nodes);
  std::iota(order.begin(), order.end(), 0);
  if (arcs.empty()) return order;
  order.clear();
  bool cyclic = false;
  std::vector<boost::default_color_type> colors(nodes);
  boost::depth_first_search(GraphOf(nodes, arcs), FinishOrder{{}, &order, &cyclic}, colors.data());
  return cyclic ? std::nullopt : std::optional(std::move(order));
}

std::vector<bool> ReachedFrom(int nodes, std::span<const Arc> arcs, std::span<const int> starts) {
  const SparseGraph graph = GraphOf(nodes, arcs);
  std::vector<boost::default_color_type> colors(nodes, boost::white_color);
  for (const int start : starts) {
    if (colors[start] == boost::white_color)
      boost::depth_first_visit(graph, start, boost::default_dfs_visitor(), colors.data());
  }
  std::vector<bool> reached(nodes);
  for (int node = 0; node < nodes; ++node) reached[node] = colors[node] != boost::white_color;
  return reached;
}

}  // namespace spillway::visa
