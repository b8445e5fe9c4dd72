#include "visa/flow/loops.h"

#include <algorithm>
#include <utility>

#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

constexpr int kDeepestWeighted = 8;

// The blocks that paths of at least one edge reach from `header`, among those that `admit` accepts.
template <typename Edges, typename Admit>
void Reach(BlockId header, Edges edges, Admit admit, IdVector<BlockId, BlockId>& reached_from,
           std::vector<BlockId>& found) {
  found.assign(1, header);
  for (size_t i = 0; i < found.size(); ++i) {
    for (const BlockId block : edges(found[i])) {
      if (!admit(block) || std::exchange(reached_from[block], header) == header) continue;
      if (block != header) found.push_back(block);
    }
  }
}

}  // namespace

absl::StatusOr<LoopForest> LoopForest::Build(const FlowGraph& graph, Frequencies frequency_of,
                                             const BlockNames& names) {
  LoopForest forest;
  forest.loop_of_.Assign(graph.size());
  IdVector<BlockId, BlockId> leads_to(graph.size());
  IdVector<BlockId, BlockId> follows(graph.size());
  std::vector<BlockId> members;
  for (const BlockId header : graph.ids()) {
    if (std::ranges::none_of(graph.predecessors(header), [&](BlockId from) { return from >= header; })) continue;
    const LoopId parent = forest.loop_of_[header];
    Reach(
        header, [&](BlockId b) { return graph.predecessors(b); }, [&](BlockId b) { return b >= header; }, leads_to,
        members);
    Reach(
        header, [&](BlockId b) { return graph.successors(b); }, [&](BlockId b) { return leads_to[b] == header; },
        follows, members);
    if (follows[header] != header) continue;
    const int depth = forest.DepthOf(header) + 1;
    if (depth > kMaxLoopDepth)
      return names.refuse(BlockId(),
                          Concat("loops nest more than ", kMaxLoopDepth, " deep at ", names.name_of(header)));
    const LoopId loop = forest.loops_.Add({header, std::ranges::max(members), parent, depth});
    for (const BlockId member : members) forest.loop_of_[member] = loop;
  }
  forest.Weigh(graph, frequency_of);
  return forest;
}

bool LoopForest::Contains(LoopId loop, BlockId block) const {
  LoopId around = loop_of_[block];
  while (around > loop) around = loops_[around].parent;
  return around == loop;
}

void LoopForest::Weigh(const FlowGraph& graph, Frequencies frequency_of) {
  weights_.Assign(graph.size());
  for (auto id = graph.callees_first().rbegin(); id != graph.callees_first().rend(); ++id) {
    const Routine& routine = graph.routines()[*id];
    double runs = routine.call_sites.empty() ? 1 : 0;
    for (const BlockId site : routine.call_sites) runs += weights_[site];
    for (const BlockId block : routine.blocks) {
      const double given = frequency_of(block);
      weights_[block] =
          std::min(kMaxFrequency, given > 0 ? given : runs * (1 << 2 * std::min(DepthOf(block), kDeepestWeighted)));
    }
  }
}

}  // namespace spillway::visa
