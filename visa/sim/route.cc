#include "visa/sim/route.h"

namespace spillway::visa::sim {
namespace {

constexpr int kMostRounds = 3;
constexpr int kMostCausesInRound = 2;

}  // namespace

Routes::Routes(const Unit& input, const Focus& focus, uint64_t seed)
    : focus_(focus), blocks_(input.kernel().blocks.ids()), random_(Mix(seed, blocks_.size())) {
  const FlowGraph& graph = input.graph();
  predecessors_.Build(graph.size(), [&graph](auto add) {
    for (const BlockId block : graph.ids()) {
      for (const BlockId next : graph.successors(block)) add(next, block);
      if (!graph[block].callee.valid()) continue;
      const Routine& callee = graph.routines()[graph[block].callee];
      add(callee.blocks.first, block);
      for (const BlockId exit : callee.returns) add(block.next(), exit);
    }
  });
}

const Distances& Routes::To(BlockId stop) {
  const auto [entry, added] = known_.try_emplace(stop);
  if (!added) return *entry->second;
  Distances& distances = distances_.emplace_back(blocks_.size(), kNoWay);
  entry->second = &distances;
  distances[stop] = 0;
  std::vector<BlockId> found = {stop};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const BlockId earlier : predecessors_[found[i]]) {
      if (distances[earlier] != kNoWay) continue;
      distances[earlier] = distances[found[i]] + 1;
      found.push_back(earlier);
    }
  }
  return distances;
}

Route Routes::Next() {
  Route route{.direct_percent = random_.OneOf({0, 20, 50, 90})};
  if (focus_.splits_freely) route.split_percent = random_.OneOf({0, 50, 90, 90});
  if (!blocks_.contains(focus_.goal)) return route;
  const Distances& goal = To(focus_.goal);
  for (int rounds = random_.Between(1, kMostRounds); rounds > 0; --rounds) {
    for (int causes = focus_.causes.empty() ? 0 : random_.Between(0, kMostCausesInRound); causes > 0; --causes) {
      const BlockId cause = focus_.causes[random_.Percent(50) ? 0 : random_.Below(Count(focus_.causes))];
      if (blocks_.contains(cause) && goal[cause] != kNoWay) route.stops.push_back(&To(cause));
    }
    route.stops.push_back(&goal);
  }
  return route;
}

}  // namespace spillway::visa::sim
