// InterferenceGraph and Boost.Graph. This is the only public header that needs Boost.
//
// The graph models VertexListGraph, EdgeListGraph, IncidenceGraph, AdjacencyGraph and AdjacencyMatrix, and has a
// vertex index.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/iterator_facade.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/property_map.hpp>
#include <map>
#include <utility>

#include "spillway/graph.h"

namespace spillway {

struct GraphEdge {
  int from = -1;
  int to = -1;

  friend bool operator==(GraphEdge a, GraphEdge b) {
    return (a.from == b.from && a.to == b.to) || (a.from == b.to && a.to == b.from);
  }
};

struct GraphEdgeFrom {
  int from = -1;

  GraphEdge operator()(int to) const { return {from, to}; }
};

// Visits each edge once, from its lower node.
class GraphEdgeIterator
    : public boost::iterator_facade<GraphEdgeIterator, GraphEdge, boost::forward_traversal_tag, GraphEdge> {
 public:
  GraphEdgeIterator() = default;
  GraphEdgeIterator(const InterferenceGraph& graph, int node) : graph_(&graph), node_(node) { Settle(); }

 private:
  friend boost::iterator_core_access;

  GraphEdge dereference() const { return {node_, graph_->NeighborsOf(node_)[index_]}; }
  bool equal(const GraphEdgeIterator& other) const { return node_ == other.node_ && index_ == other.index_; }
  void increment() {
    ++index_;
    Settle();
  }
  void Settle() {
    for (; node_ < graph_->node_count(); ++node_, index_ = 0) {
      for (const std::span<const int> neighbors = graph_->NeighborsOf(node_); index_ < neighbors.size(); ++index_) {
        if (neighbors[index_] > node_) return;
      }
    }
  }

  const InterferenceGraph* graph_ = nullptr;
  int node_ = 0;
  size_t index_ = 0;
};

}  // namespace spillway

// NOLINTBEGIN(readability-identifier-naming): Boost.Graph chooses these names.
template <>
struct boost::graph_traits<spillway::InterferenceGraph> {
  struct traversal_category : vertex_list_graph_tag,
                              edge_list_graph_tag,
                              incidence_graph_tag,
                              adjacency_graph_tag,
                              adjacency_matrix_tag {};
  using directed_category = undirected_tag;
  using edge_parallel_category = disallow_parallel_edge_tag;
  using vertex_descriptor = int;
  using edge_descriptor = spillway::GraphEdge;
  using vertex_iterator = counting_iterator<int>;
  using edge_iterator = spillway::GraphEdgeIterator;
  using adjacency_iterator = const int*;
  using out_edge_iterator = transform_iterator<spillway::GraphEdgeFrom, const int*>;
  using vertices_size_type = size_t;
  using edges_size_type = size_t;
  using degree_size_type = size_t;

  static int null_vertex() { return -1; }
};

template <>
struct boost::property_map<spillway::InterferenceGraph, boost::vertex_index_t> {
  using type = typed_identity_property_map<int>;
  using const_type = type;
};

namespace spillway {

inline size_t num_vertices(const InterferenceGraph& graph) { return graph.nodes().size(); }
inline size_t num_edges(const InterferenceGraph& graph) { return graph.edge_count(); }
inline size_t out_degree(int node, const InterferenceGraph& graph) { return graph.NeighborsOf(node).size(); }
inline int source(GraphEdge edge, const InterferenceGraph&) { return edge.from; }
inline int target(GraphEdge edge, const InterferenceGraph&) { return edge.to; }

inline auto vertices(const InterferenceGraph& graph) {
  return std::pair(boost::counting_iterator<int>(0), boost::counting_iterator<int>(graph.node_count()));
}
inline auto edges(const InterferenceGraph& graph) {
  return std::pair(GraphEdgeIterator(graph, 0), GraphEdgeIterator(graph, graph.node_count()));
}
inline auto adjacent_vertices(int node, const InterferenceGraph& graph) {
  const std::span<const int> neighbors = graph.NeighborsOf(node);
  return std::pair(neighbors.data(), neighbors.data() + neighbors.size());
}
inline auto out_edges(int node, const InterferenceGraph& graph) {
  const auto [first, last] = adjacent_vertices(node, graph);
  return std::pair(boost::make_transform_iterator(first, GraphEdgeFrom{node}),
                   boost::make_transform_iterator(last, GraphEdgeFrom{node}));
}
inline std::pair<GraphEdge, bool> edge(int a, int b, const InterferenceGraph& graph) {
  return {{a, b}, graph.HasEdge(a, b)};
}
inline boost::typed_identity_property_map<int> get(boost::vertex_index_t, const InterferenceGraph&) { return {}; }
inline int get(boost::vertex_index_t, const InterferenceGraph&, int node) { return node; }
// NOLINTEND(readability-identifier-naming)

// Copies any VertexListGraph that is an IncidenceGraph. Nodes are numbered in the order of `vertices(graph)`, and
// `describe(vertex)` gives each one's GraphNode. Directions and self-loops are dropped.
template <typename Graph, typename Describe>
InterferenceGraph FromBoostGraph(const Graph& graph, Describe describe) {
  InterferenceGraph copy;
  std::map<typename boost::graph_traits<Graph>::vertex_descriptor, int> numbers;
  for (auto [vertex, end] = vertices(graph); vertex != end; ++vertex)
    numbers[*vertex] = copy.AddNode(describe(*vertex));
  for (const auto& [vertex, number] : numbers) {
    for (auto [out, end] = out_edges(vertex, graph); out != end; ++out) {
      if (const int other = numbers.find(target(*out, graph))->second; other != number) copy.AddEdge(number, other);
    }
  }
  return copy;
}

template <typename Graph>
InterferenceGraph FromBoostGraph(const Graph& graph) {
  return FromBoostGraph(graph, [](const auto&) { return GraphNode(); });
}

}  // namespace spillway
