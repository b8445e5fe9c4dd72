#include <algorithm>
#include <cmath>

#include "spillway/graph.h"
#include "visa/support/id.h"
#include "visa/support/lists.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway {
namespace {

// What is wrong, or nothing.
std::string_view FaultOfNode(const GraphNode& node) {
  if (node.size < 1 || node.size > kMaxColors) return "its size is out of range";
  if (node.alignment < 1 || node.alignment > kMaxColors || !IsPowerOfTwo(node.alignment))
    return "its alignment is out of range, or no power of two";
  if (!(node.spill_cost >= 0)) return "its spill cost must be 0 or more";
  const int first = node.precolor.value_or(0);
  if (first < 0 || first > kMaxColors - node.size || first % node.alignment != 0)
    return "its pre-colour is out of range, or not aligned";
  return {};
}

bool InsertNeighbor(std::vector<int>& sorted, int node) {
  const auto place = std::ranges::lower_bound(sorted, node);
  if (place != sorted.end() && *place == node) return false;
  sorted.insert(place, node);
  return true;
}

}  // namespace

InterferenceGraph::InterferenceGraph(int node_count) {
  if (node_count < 0) status_ = BadInput("a graph cannot have ", node_count, " nodes");
  for (int i = 0; i < node_count && status_.ok(); ++i) AddNode();
}

int InterferenceGraph::AddNode(const GraphNode& node) {
  const std::string_view fault = node_count() < kMaxGraphNodes ? FaultOfNode(node) : "the graph is full";
  if (!fault.empty()) {
    status_.Update(BadInput("node ", node_count(), ": ", fault));
    return -1;
  }
  nodes_.push_back(node);
  neighbors_.emplace_back();
  return node_count() - 1;
}

bool InterferenceGraph::CheckPair(int a, int b) {
  if (a != b && std::min(a, b) >= 0 && std::max(a, b) < node_count()) return true;
  status_.Update(BadInput(a, " and ", b, " are not two nodes of the graph"));
  return false;
}

void InterferenceGraph::AddEdge(int a, int b) {
  if (!CheckPair(a, b) || !InsertNeighbor(neighbors_[a], b)) return;
  InsertNeighbor(neighbors_[b], a);
  ++edge_count_;
}

void InterferenceGraph::AddEdges(std::span<const std::pair<int, int>> edges) {
  if (!std::ranges::all_of(edges, [this](const auto& edge) { return CheckPair(edge.first, edge.second); })) return;
  Lists<int, int> added;
  added.Build(node_count(), [edges](auto add) {
    for (const auto& [a, b] : edges) {
      add(a, b);
      add(b, a);
    }
  });
  size_t ends = 0;
  for (int node = 0; node < node_count(); ++node) {
    std::vector<int>& list = neighbors_[node];
    list.insert(list.end(), added[node].begin(), added[node].end());
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    ends += list.size();
  }
  edge_count_ = ends / 2;
}

void InterferenceGraph::AddAffinity(int a, int b, double weight) {
  if (weight < 0 || !std::isfinite(weight)) {
    status_.Update(BadInput("the affinity of ", a, " and ", b, " must have a finite weight of 0 or more"));
  } else if (CheckPair(a, b)) {
    affinities_.push_back({a, b, weight});
  }
}

std::span<const int> InterferenceGraph::NeighborsOf(int node) const {
  return node >= 0 && node < node_count() ? neighbors_[node] : std::span<const int>();
}

bool InterferenceGraph::HasEdge(int a, int b) const { return std::ranges::binary_search(NeighborsOf(a), b); }

}  // namespace spillway
