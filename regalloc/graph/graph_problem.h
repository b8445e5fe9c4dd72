// One attempt to colour a plain interference graph, as a problem for ColorAll.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "regalloc/color/core.h"
#include "regalloc/graph/node_queue.h"
#include "spillway/graph.h"
#include "visa/support/lists.h"

namespace spillway::regalloc {

// Which node is coloured next.
enum class NodeOrder : uint8_t {
  kSaturation,   // the one whose neighbours have taken the most colours: DSATUR
  kCardinality,  // the one with the most coloured neighbours, which is optimal on chordal graphs
  kWidth,        // the widest, so that narrow nodes fill the gaps
  kCost,         // the one that costs most to spill, for each colour that it takes
};

template <typename Set>
class GraphProblem {
 public:
  GraphProblem(const InterferenceGraph& graph, int color_count, bool may_spill, NodeOrder order)
      : graph_(graph),
        nodes_(graph.nodes()),
        color_count_(color_count),
        may_spill_(may_spill),
        order_(order),
        starts_(nodes_.size(), kWaiting),
        states_(nodes_.size()),
        queue_(graph.node_count()) {
    partners_.Build(graph.node_count(), [&graph](auto add) {
      for (const Affinity& affinity : graph.affinities()) {
        add(affinity.a, Partner{affinity.b, affinity.weight});
        add(affinity.b, Partner{affinity.a, affinity.weight});
      }
    });
    RankNodes();
    for (int node = 0; node < graph.node_count(); ++node) {
      if (nodes_[node].precolor) Assign(node, *nodes_[node].precolor);
    }
  }

  // Each node's first colour or GraphColoring::kSpilled, or nothing if some node has no room and cannot be spilled.
  std::optional<std::vector<int>> Solve() {
    if (!ColorAll(*this)) return std::nullopt;
    ReadmitSpilled();
    return starts_;
  }

  std::optional<int> Next() {
    while (queue_.empty() && unqueued_ > 0) QueueNextLead();
    return queue_.empty() ? std::nullopt : std::optional(by_rank_[queue_.Pop()]);
  }

  Set Starts(int node) const {
    Set free = Set::Range(0, color_count_);
    if (has_evicted_ || starts_[node] != kWaiting) {
      for (const int other : graph_.NeighborsOf(node)) {
        if (starts_[other] >= 0) free &= ~ColorsOf(other);
      }
    } else {
      free &= ~states_[node].seen;
    }
    Set starts = Set::Every(nodes_[node].alignment);
    KeepFitting(starts, free, 0, nodes_[node].size);
    return starts;
  }

  // Follows the heaviest affinity, unless that would open a new colour.
  Direction Narrow(int node, Set& starts) const {
    std::vector<std::pair<int, double>> wishes;
    for (const Partner& partner : partners_[node]) {
      const int start = starts_[partner.node];
      if (starts.Contains(start) && start + nodes_[node].size <= colors_opened_)
        wishes.emplace_back(start, partner.weight);
    }
    std::ranges::sort(wishes);
    Direction direction;
    double heaviest = 0;
    double sum = 0;
    for (int i = 0; i < Count(wishes); ++i) {
      sum = wishes[i].second + (i > 0 && wishes[i - 1].first == wishes[i].first ? sum : 0);
      if (sum <= heaviest) continue;
      heaviest = sum;
      direction.from = wishes[i].first;
    }
    return direction;
  }

  void Assign(int node, int start) {
    starts_[node] = start;
    states_[node].urgency = kDone;
    colors_opened_ = std::max(colors_opened_, start + nodes_[node].size);
    const Set colors = ColorsOf(node);
    for (const int other : graph_.NeighborsOf(node)) __builtin_prefetch(&states_[other]);
    for (const int other : graph_.NeighborsOf(node)) queue_.Prefetch(states_[other].rank);
    for (const int other : graph_.NeighborsOf(node)) {
      State& state = states_[other];
      if (state.urgency == kDone) continue;
      const int added = order_ == NodeOrder::kCardinality ? 1 : (colors & ~state.seen).Count();
      if (added == 0) continue;
      state.seen |= colors;
      queue_.Raise(state.rank, state.urgency += added);
    }
  }

  // Spills the node, or the neighbours that are in its way if those cost less.
  bool Repair(int node) {
    if (!may_spill_) return false;
    const std::optional<int> start = CheaperStart(node);
    if (!start) {
      starts_[node] = GraphColoring::kSpilled;
      return nodes_[node].spill_cost != kNeverSpill;
    }
    for (const int other : graph_.NeighborsOf(node)) {
      if (starts_[other] >= 0 && starts_[other] < *start + nodes_[node].size &&
          *start < starts_[other] + nodes_[other].size)
        starts_[other] = GraphColoring::kSpilled;
    }
    has_evicted_ = true;
    Assign(node, *start);
    return true;
  }

 private:
  static constexpr int kWaiting = -2;
  static constexpr int kDone = -1;  // the urgency of a node that has had a colour

  struct Partner {
    int node = 0;
    double weight = 0;
  };

  struct State {
    Set seen;  // the colours that neighbours have had
    int urgency = 0;
    int rank = 0;
  };

  Set ColorsOf(int node) const { return Set::Range(starts_[node], starts_[node] + nodes_[node].size); }

  // What the order puts before urgency.
  double LeadOf(int node) const {
    if (order_ == NodeOrder::kWidth) return WidthOf(node);
    return order_ == NodeOrder::kCost ? nodes_[node].spill_cost / nodes_[node].size : 0;
  }
  int WidthOf(int node) const { return std::max(nodes_[node].size, nodes_[node].alignment); }

  void RankNodes() {
    std::vector<std::tuple<double, int, int, int>> keys;
    keys.reserve(nodes_.size());
    for (int node = 0; node < graph_.node_count(); ++node)
      keys.emplace_back(LeadOf(node), WidthOf(node), Count(graph_.NeighborsOf(node)), -node);
    std::ranges::sort(keys);
    for (const auto& key : keys) {
      states_[-std::get<3>(key)].rank = Count(by_rank_);
      by_rank_.push_back(-std::get<3>(key));
    }
    unqueued_ = Count(by_rank_);
  }

  // Only the nodes with the highest lead that is left are in the queue.
  void QueueNextLead() {
    const double lead = LeadOf(by_rank_[unqueued_ - 1]);
    while (unqueued_ > 0 && LeadOf(by_rank_[unqueued_ - 1]) == lead) {
      const int node = by_rank_[--unqueued_];
      if (starts_[node] == kWaiting) queue_.Add(unqueued_, states_[node].urgency);
    }
  }

  // The start whose occupants cost least to spill, if they cost less than the node.
  std::optional<int> CheaperStart(int node) const {
    const GraphNode& wanted = nodes_[node];
    std::vector<double> costs(std::max(0, color_count_ - wanted.size + 1));
    for (const int other : graph_.NeighborsOf(node)) {
      if (starts_[other] < 0) continue;
      const int end = std::min(Count(costs), starts_[other] + nodes_[other].size);
      for (int start = std::max(0, starts_[other] - wanted.size + 1); start < end; ++start)
        costs[start] += nodes_[other].precolor ? kNeverSpill : nodes_[other].spill_cost;
    }
    std::optional<int> best;
    for (int start = 0; start < Count(costs); start += wanted.alignment) {
      if (costs[start] < (best ? costs[*best] : wanted.spill_cost)) best = start;
    }
    return best;
  }

  // Later spills may have made room for earlier ones. The costliest get it first.
  void ReadmitSpilled() {
    std::vector<int> spilled;
    for (int node = 0; node < graph_.node_count(); ++node) {
      if (starts_[node] == GraphColoring::kSpilled) spilled.push_back(node);
    }
    std::ranges::stable_sort(spilled, {}, [this](int node) { return -nodes_[node].spill_cost; });
    for (const int node : spilled) {
      if (Set starts = Starts(node); starts.Any()) Assign(node, PickStart(starts, Narrow(node, starts)));
    }
  }

  const InterferenceGraph& graph_;
  std::span<const GraphNode> nodes_;
  int color_count_;
  bool may_spill_;
  NodeOrder order_;
  Lists<int, Partner> partners_;

  std::vector<int> starts_;
  int colors_opened_ = 0;
  bool has_evicted_ = false;  // so a colour that was seen may be free again
  std::vector<State> states_;
  std::vector<int> by_rank_;
  int unqueued_ = 0;  // the ranks below this have not been in the queue yet
  NodeQueue queue_;
};

}  // namespace spillway::regalloc
