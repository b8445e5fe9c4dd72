#include "spill/order/list_orders.h"

#include <algorithm>
#include <functional>
#include <set>

#include "spill/problem/tuning.h"

namespace spillway::spill {
namespace {

class BackwardOrder {
 public:
  BackwardOrder(const BlockGraph& graph, int choices) : graph_(graph), choices_(choices) {
    for (const BlockGraph::Value& value : graph.values) is_wanted_.push_back(value.lives_on);
    for (const BlockGraph::Node& node : graph.nodes) waits_.push_back(Count(node.after));
    for (int node = 0; node < Count(waits_); ++node) Consider(node);
  }

  std::vector<int> Run() {
    std::vector<int> order(graph_.nodes.size());
    for (int position = Count(order) - 1; position >= 0; --position) Take(order[position] = Choose());
    return order;
  }

 private:
  // Going back, a use starts a life and a definition ends it.
  int Growth(int node) const {
    int growth = 0;
    for (const int value : graph_.nodes[node].uses) growth += is_wanted_[value] ? 0 : graph_.values[value].cost;
    for (const int value : graph_.nodes[node].defines) growth -= is_wanted_[value] ? graph_.values[value].cost : 0;
    return growth;
  }

  void Consider(int node) {
    if (waits_[node] != 0) return;
    ready_.insert(node);
    if (const int growth = Growth(node); growth <= 0) (growth < 0 ? freeing_ : neutral_).insert(node);
  }

  int Choose() const {
    if (!freeing_.empty()) return *freeing_.begin();
    if (!neutral_.empty()) return *neutral_.begin();
    const auto end = std::next(ready_.begin(), std::min(choices_, Count(ready_)));
    return *std::ranges::min_element(ready_.begin(), end, {}, [this](int node) { return Growth(node); });
  }

  void Take(int node) {
    for (LatestFirst* set : {&ready_, &freeing_, &neutral_}) set->erase(node);
    waits_[node] = -1;
    for (const int value : graph_.nodes[node].uses) {
      if (is_wanted_[value]) continue;
      is_wanted_[value] = true;
      for (const int user : graph_.values[value].users) Consider(user);
    }
    for (const int earlier : graph_.nodes[node].before) {
      --waits_[earlier];
      Consider(earlier);
    }
  }

  using LatestFirst = std::set<int, std::greater<>>;

  const BlockGraph& graph_;
  int choices_;
  std::vector<bool> is_wanted_;
  std::vector<int> waits_;  // negative once it is taken
  LatestFirst ready_;
  LatestFirst freeing_;
  LatestFirst neutral_;
};

class ForwardOrder {
 public:
  explicit ForwardOrder(const BlockGraph& graph) : graph_(graph), is_lazy_(graph.nodes.size()) {
    for (const BlockGraph::Value& value : graph.values) uses_left_.push_back(Count(value.users));
    for (const BlockGraph::Node& node : graph.nodes) waits_.push_back(Count(node.before));
    for (int node = Count(waits_) - 1; node >= 0; --node) is_lazy_[node] = IsLazy(node);
  }

  std::vector<int> Run() {
    for (const bool lazy : {false, true}) {
      for (int node = 0; node < Count(waits_); ++node) {
        if (is_lazy_[node] == lazy) Demand(node);
      }
    }
    return std::move(order_);
  }

 private:
  template <typename Ends>
  int Growth(int node, Ends ends) const {
    int growth = 0;
    for (const int value : graph_.nodes[node].defines) growth += graph_.values[value].cost;
    for (const int value : graph_.nodes[node].uses)
      growth -= !graph_.values[value].lives_on && ends(value) ? graph_.values[value].cost : 0;
    return growth;
  }

  // It takes room in the host's order, or only serves nodes that do.
  bool IsLazy(int node) const {
    const auto is_last_use = [&](int value) { return graph_.values[value].users.back() == node; };
    const BlockGraph::List& after = graph_.nodes[node].after;
    const auto waits = [this](int later) { return is_lazy_[later] || graph_.nodes[later].before.size() > kManyWaits; };
    return Growth(node, is_last_use) > 0 || (!after.empty() && is_lazy_[after[0]] && std::ranges::all_of(after, waits));
  }

  void Consider(int node) {
    const auto is_last_use = [this](int value) { return uses_left_[value] == 1; };
    if (waits_[node] == 0 && Growth(node, is_last_use) < (is_lazy_[node] ? 0 : 1)) eager_.insert(node);
  }

  // After all that it waits for, depth first.
  void Demand(int root) {
    for (std::vector<std::pair<int, int>> path = {{root, 0}}; !path.empty();) {
      const int node = path.back().first;
      if (waits_[node] > 0) {
        path.emplace_back(graph_.nodes[node].before[path.back().second++], 0);
        continue;
      }
      path.pop_back();
      if (waits_[node] == 0) Take(node);
      while (!eager_.empty()) Take(*eager_.begin());
    }
  }

  void Take(int node) {
    eager_.erase(node);
    waits_[node] = -1;
    order_.push_back(node);
    for (const int value : graph_.nodes[node].uses) {
      if (--uses_left_[value] != 1) continue;
      for (const int user : graph_.values[value].users) Consider(user);
    }
    for (const int later : graph_.nodes[node].after) {
      --waits_[later];
      Consider(later);
    }
  }

  // A barrier, which has no use for most of what it waits for.
  static constexpr size_t kManyWaits = 32;

  const BlockGraph& graph_;
  std::vector<bool> is_lazy_;
  std::vector<int> uses_left_;
  std::vector<int> waits_;  // negative once it is taken
  std::set<int> eager_;
  std::vector<int> order_;
};

// The load is last in `order`. What it waits for joins it on the way, and the `size` nodes from `first` go up together.
void RaiseLoad(const BlockGraph& graph, std::span<int> order, std::span<int> rooms, int room) {
  const int last = Count(order) - 1;
  const BlockGraph::Node& load = graph.nodes[order[last]];
  int taken = 0;
  for (const int value : load.defines) taken += graph.values[value].room;
  int first = last;
  int size = 1;
  for (int hidden = 0; first > 0 && hidden < load.load_latency; --first) {
    const int above = order[first - 1];
    const auto waits = [&](int node) { return std::ranges::binary_search(graph.nodes[node].before, above); };
    const bool is_needed = std::ranges::any_of(order.subspan(first, size), waits);
    if (graph.nodes[above].load_latency != 0 || (is_needed && size == kTuning.longest_raised_chain)) break;
    if (is_needed) {
      ++size;
      continue;
    }
    if (rooms[first - 1] + taken > room) break;
    rooms[first - 1] += taken;
    std::rotate(&order[first - 1], &order[first], &order[first] + size);
    std::fill(&rooms[first], &rooms[first] + size, rooms[first - 1]);
    hidden += std::max(1, graph.nodes[above].issue);
  }
}

}  // namespace

std::vector<int> OrderBackward(const BlockGraph& graph, int choices) { return BackwardOrder(graph, choices).Run(); }

std::vector<int> OrderForward(const BlockGraph& graph) { return ForwardOrder(graph).Run(); }

std::vector<int> RoomAlong(const BlockGraph& graph, std::span<const int> order) {
  std::vector<int> uses_left;
  uses_left.reserve(graph.values.size());
  for (const BlockGraph::Value& value : graph.values)
    uses_left.push_back(Count(value.users) + (value.lives_on ? 1 : 0));
  std::vector<int> rooms;
  for (int room = graph.room_at_start; const int node : order) {
    for (const int value : graph.nodes[node].defines) room += uses_left[value] != 0 ? graph.values[value].room : 0;
    for (const int value : graph.nodes[node].uses) room -= --uses_left[value] == 0 ? graph.values[value].room : 0;
    rooms.push_back(room);
  }
  return rooms;
}

void RaiseLoads(const BlockGraph& graph, int room, std::vector<int>& order) {
  std::vector<int> rooms = RoomAlong(graph, order);
  for (size_t position = 0; position < order.size(); ++position) {
    if (graph.nodes[order[position]].load_latency != 0)
      RaiseLoad(graph, std::span(order).first(position + 1), rooms, room);
  }
}

}  // namespace spillway::spill
