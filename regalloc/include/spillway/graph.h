// Colouring without an IR: the allocator's colouring core, for any interference graph. docs/graphs.md is the guide.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway {

inline constexpr int kMaxColors = 4096;
inline constexpr int kMaxGraphNodes = 250'000;
inline constexpr double kNeverSpill = std::numeric_limits<double>::infinity();

// A node takes `size` consecutive colours, from a multiple of `alignment`.
struct GraphNode {
  int size = 1;
  int alignment = 1;                 // a power of two
  std::optional<int> precolor = {};  // its first colour; such a node is never spilled
  double spill_cost = 1;
};

// A wish that two nodes start at the same colour, as the two sides of a copy do.
struct Affinity {
  int a = 0;
  int b = 0;
  double weight = 1;
};

// Undirected, with nodes numbered from 0. A wrong call changes nothing but status(), which Color then returns.
class InterferenceGraph {
 public:
  InterferenceGraph() = default;
  explicit InterferenceGraph(int node_count);

  // The new node, or -1.
  int AddNode(const GraphNode& node = {});
  // The two may share no colour. Repeating an edge is harmless.
  void AddEdge(int a, int b);
  // The same for many edges in any order, in time that follows the size of the graph.
  void AddEdges(std::span<const std::pair<int, int>> edges);
  void AddAffinity(int a, int b, double weight = 1);

  const absl::Status& status() const { return status_; }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  size_t edge_count() const { return edge_count_; }
  std::span<const GraphNode> nodes() const { return nodes_; }
  std::span<const Affinity> affinities() const { return affinities_; }
  // In rising order. Empty for a node that does not exist.
  std::span<const int> NeighborsOf(int node) const;
  bool HasEdge(int a, int b) const;

 private:
  bool CheckPair(int a, int b);

  std::vector<GraphNode> nodes_;
  std::vector<std::vector<int>> neighbors_;
  std::vector<Affinity> affinities_;
  size_t edge_count_ = 0;
  absl::Status status_;
};

struct GraphColoring {
  static constexpr int kSpilled = -1;

  std::vector<int> colors;   // each node's first colour, or kSpilled
  std::vector<int> spilled;  // in rising order
  int colors_used = 0;       // one more than the highest
  double spill_cost = 0;
  double affinity_met = 0;  // the weight of the affinities that hold
};

// With `color_count`, spills what does not fit, as cheaply as it can. Without, uses as few colours as it can.
// Both are heuristics. Fails with kResourceExhausted if it finds no room for a node that may not be spilled.
absl::StatusOr<GraphColoring> Color(const InterferenceGraph& graph, std::optional<int> color_count = {});

}  // namespace spillway
