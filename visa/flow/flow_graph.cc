#include "visa/flow/flow_graph.h"

#include <algorithm>
#include <array>
#include <utility>

#include "visa/flow/searches.h"
#include "visa/support/status.h"

namespace spillway::visa {

class FlowGraphBuilder {
 public:
  FlowGraphBuilder(const IdVector<BlockId, BlockShape>& shapes, std::vector<FlowEdge> edges, const BlockNames& names)
      : shapes_(shapes), names_(names), blocks_(graph_.blocks_), edges_(graph_.edges_) {
    edges_ = std::move(edges);
  }

  absl::StatusOr<FlowGraph> Build() {
    FindRoutines();
    SPILLWAY_RETURN_IF_ERROR(AddEdges());
    SPILLWAY_RETURN_IF_ERROR(OrderRoutines());
    NoteWaits();
    if (diverges_) SPILLWAY_RETURN_IF_ERROR(CheckJumps());
    InheritFromCallers();
    return std::move(graph_);
  }

 private:
  void FindRoutines() {
    blocks_.Assign(shapes_.size());
    for (const BlockId block : blocks_.ids()) {
      const BlockShape& shape = shapes_[block];
      if (block == BlockId(0) || shape.starts_routine) graph_.routines_.Add({{block, block}, {}, {}, {}, {}});
      graph_.routines_.back().blocks.last = block.next();
      if (shape.returns) graph_.routines_.back().returns.push_back(block);
      blocks_[block].routine = graph_.routines_.next_id().previous();
      blocks_[block].stack_call = shape.stack_call;
      blocks_[block].optional_call = shape.optional_call;
      blocks_[block].exit = shape.exit;
    }
    for (const BlockId block : blocks_.ids()) {
      if (shapes_[block].callee.valid()) AddCall(block, blocks_[shapes_[block].callee].routine);
    }
  }

  void AddCall(BlockId site, RoutineId callee) {
    const RoutineId caller = blocks_[site].routine;
    blocks_[site].callee = callee;
    Routine& routine = graph_.routines_[callee];
    routine.call_sites.push_back(site);
    if (!routine.callers.empty() && routine.callers.back() == caller) return;
    routine.callers.push_back(caller);
    graph_.routines_[caller].callees.push_back(callee);
  }

  absl::Status AddEdges() {
    for (const FlowEdge& edge : edges_) {
      FlowBlock& from = blocks_[edge.from];
      if (from.routine != blocks_[edge.to].routine)
        return names_.refuse(edge.from, "a branch cannot leave its routine");
      if (edge.passage == Passage::kSkip) from.skips_to = edge.to;
      from.repeats |= edge.to == edge.from;
      diverges_ |= edge.passage == Passage::kChannels;
    }
    const auto list = [this](Lists<BlockId, BlockId>& lists, Passage last, bool backwards) {
      lists.Build(blocks_.size(), [&](auto add) {
        for (const FlowEdge& edge : edges_) {
          if (edge.passage <= last) add(backwards ? edge.to : edge.from, backwards ? edge.from : edge.to);
        }
      });
    };
    list(graph_.successors_, Passage::kChannels, false);
    list(graph_.predecessors_, Passage::kChannels, true);
    list(graph_.physical_successors_, Passage::kThread, false);
    return absl::OkStatus();
  }

  absl::Status OrderRoutines() {
    std::vector<Arc> calls;
    for (const RoutineId caller : graph_.routines_.ids()) {
      for (const RoutineId callee : graph_.routines_[caller].callees)
        calls.emplace_back(caller.index(), callee.index());
    }
    const std::optional<std::vector<int>> order = SuccessorsFirst(graph_.routines_.size(), calls);
    if (!order) return names_.refuse(BlockId(), "subroutines cannot be recursive; use stack calls");
    for (const int routine : *order) graph_.callees_first_.emplace_back(routine);
    return absl::OkStatus();
  }

  void NoteWaits() {
    const Waits waits = FindWaits(blocks_.size(), edges_);
    next_stop_ = FindNextStops(waits.from);
    for (const BlockId id : blocks_.ids()) {
      FlowBlock& block = blocks_[id];
      block.waits_from = waits.from[id];
      block.earliest = waits.earliest[id];
      block.divergent = next_stop_[id].valid();
      block.repeats |= block.earliest < id || (id.next() < blocks_.next_id() && waits.earliest[id.next()] <= id);
    }
  }

  // How far the thread can go from each block without a look at waiting channels. Channels may go further, as long as
  // the thread has somewhere nearer to go.
  void FindLeaps() {
    leaps_to_.Assign(blocks_.size());
    for (const FlowEdge& edge : edges_) {
      if (edge.passage == Passage::kBoth || edge.passage == Passage::kThread)
        leaps_to_[edge.from] = std::max(leaps_to_[edge.from], edge.to);
    }
    for (const BlockId block : blocks_.ids()) {
      const std::span<const BlockId> next = graph_.physical_successors(block);
      if (!next.empty()) leaps_to_[block] = std::max(leaps_to_[block], std::ranges::min(next));
      if (shapes_[block].needs_all_channels) leaps_to_[block] = blocks_.next_id();
    }
  }

  absl::Status CheckJumps() {
    FindLeaps();
    parks_.Assign(blocks_.size());
    for (const FlowEdge& edge : edges_) {
      if (edge.passage == Passage::kChannels) parks_[edge.from] = 1;
      if (edge.passage == Passage::kChannels && leaps_to_[edge.from] > edge.to) return Strands(edge.from, edge.to);
    }
    // A skip comes before the block's own branch, so it can only strand the channels of other blocks.
    IdVector<BlockId, std::array<BlockId, 2>> searched_for(blocks_.size());
    for (const BlockId block : blocks_.ids()) {
      const BlockId furthest = std::max(leaps_to_[block], blocks_[block].skips_to);
      for (BlockId stop = next_stop_[block]; stop.valid() && furthest > stop; stop = next_stop_[stop]) {
        if (searched_for[stop][0] != stop) SPILLWAY_RETURN_IF_ERROR(CheckNotStranded(stop, searched_for));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Strands(BlockId block, BlockId stop) const {
    return names_.refuse(block, Concat("this would strand the channels that wait at ", names_.name_of(stop)));
  }

  // The ranges are generous, so follow the thread from each branch that parks channels at `stop`.
  absl::Status CheckNotStranded(BlockId stop, IdVector<BlockId, std::array<BlockId, 2>>& searched_for) {
    if (parking_.total() == 0) {
      parking_.Build(blocks_.size(), [this](auto add) {
        for (const FlowEdge& edge : edges_) {
          if (edge.passage == Passage::kChannels) add(edge.to, edge.from);
        }
      });
    }
    // Each block with whether the thread may come to it with no channel, and so skip it.
    std::vector<std::pair<BlockId, bool>> pending;
    const auto visit = [&](BlockId block, bool may_skip) {
      if (block.valid() && block < stop && std::exchange(searched_for[block][may_skip], stop) != stop)
        pending.emplace_back(block, may_skip);
    };
    const auto leave = [&](BlockId block) {
      for (const BlockId next : graph_.physical_successors(block)) visit(next, next > block || parks_[block] == 0);
    };
    searched_for[stop] = {stop, stop};
    for (const BlockId source : parking_[stop]) leave(source);
    while (!pending.empty()) {
      const auto [block, may_skip] = pending.back();
      pending.pop_back();
      const BlockId skips_to = may_skip ? blocks_[block].skips_to : BlockId();
      if (std::max(leaps_to_[block], skips_to) > stop) return Strands(block, stop);
      visit(skips_to, true);
      leave(block);
    }
    return absl::OkStatus();
  }

  void InheritFromCallers() {
    for (auto id = graph_.callees_first_.rbegin(); id != graph_.callees_first_.rend(); ++id) {
      if (*id == RoutineId(0)) continue;
      const Routine& routine = graph_.routines_[*id];
      const bool divergent = std::ranges::any_of(
          routine.call_sites, [this](BlockId site) { return blocks_[site].divergent || blocks_[site].optional_call; });
      for (const BlockId block : routine.blocks) {
        blocks_[block].divergent |= divergent;
        blocks_[block].repeats = true;
        blocks_[block].earliest = BlockId(0);
      }
    }
  }

  const IdVector<BlockId, BlockShape>& shapes_;
  const BlockNames& names_;
  FlowGraph graph_;
  IdVector<BlockId, FlowBlock>& blocks_;
  std::vector<FlowEdge>& edges_;
  bool diverges_ = false;
  IdVector<BlockId, BlockId> next_stop_;
  IdVector<BlockId, uint8_t> parks_;  // a loop that ends in such a block only goes round for active channels
  IdVector<BlockId, BlockId> leaps_to_;
  Lists<BlockId, BlockId> parking_;  // the blocks that send channels to wait at each
};

absl::StatusOr<FlowGraph> FlowGraph::Build(const IdVector<BlockId, BlockShape>& shapes, std::vector<FlowEdge> edges,
                                           const BlockNames& names) {
  return FlowGraphBuilder(shapes, std::move(edges), names).Build();
}

}  // namespace spillway::visa
