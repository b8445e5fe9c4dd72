#include "visa/analysis/flow_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <utility>

#include "visa/analysis/branches.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// Lists routines as the search leaves them, and notes a cycle instead of throwing as topological_sort does.
struct CalleesFirst : boost::default_dfs_visitor {
  template <typename Edge, typename Graph>
  void back_edge(Edge /*edge*/, const Graph& /*graph*/) {
    *recursive = true;
  }
  template <typename Graph>
  void finish_vertex(size_t routine, const Graph& /*graph*/) {
    order->emplace_back(static_cast<int>(routine));
  }

  std::vector<RoutineId>* order = nullptr;
  bool* recursive = nullptr;
};

void LowerTo(BlockId& bound, BlockId block) { bound = bound.valid() ? std::min(bound, block) : block; }

}  // namespace

class FlowGraphBuilder {
 public:
  explicit FlowGraphBuilder(const Kernel& kernel) : kernel_(kernel), blocks_(graph_.blocks_) {}

  absl::StatusOr<FlowGraph> Build() {
    FindRoutines();
    SPILLWAY_RETURN_IF_ERROR(AddLogicalEdges());
    SPILLWAY_RETURN_IF_ERROR(OrderRoutines());
    FindWaitingBlocks();
    WidenOverLoops();
    AddPhysicalEdges();
    SPILLWAY_RETURN_IF_ERROR(CheckJumps());
    InheritFromCallers();
    return std::move(graph_);
  }

 private:
  bool EndsIn(BlockId block, Opcode opcode) const { return last_[block] != nullptr && last_[block]->opcode == opcode; }
  bool Diverges(BlockId block) const { return last_[block] != nullptr && IsSimdBranch(last_[block]->opcode); }
  BlockId EndOfRoutine(BlockId block) const { return graph_.routines_[blocks_[block].routine].blocks.last; }

  absl::Status Refuse(BlockId block, std::string_view cause) const {
    const InstId last = kernel_.blocks[block].instructions.last.previous();
    return BadInput(Where(kernel_, kernel_.instructions[last.valid() ? last : InstId(0)]), ": ", cause);
  }

  void FindRoutines() {
    blocks_.Assign(kernel_.blocks.size());
    for (const BlockId block : kernel_.blocks.ids()) {
      last_.Add(kernel_.TerminatorOf(block));
      branches_.Add(BranchOf(kernel_, block));
      if (block == BlockId(0) || kernel_.blocks[block].Has(BlockTag::kInit))
        graph_.routines_.Add({{block, block}, {}, {}, {}, {}});
      graph_.routines_.back().blocks.last = block.next();
      blocks_[block].routine = graph_.routines_.next_id().previous();
      blocks_[block].stack_call = EndsIn(block, Opcode::kStackCall);
      blocks_[block].exit =
          EndsIn(block, Opcode::kStackReturn) || (last_[block] != nullptr && last_[block]->end_of_thread);
    }
  }

  absl::Status AddLogicalEdges() {
    for (const BlockId block : blocks_.ids()) {
      Branch& branch = branches_[block];
      Routine& routine = graph_.routines_[blocks_[block].routine];
      if (EndsIn(block, Opcode::kCall)) AddCall(block, blocks_[std::exchange(branch.target, BlockId())].routine);
      if (EndsIn(block, Opcode::kReturn)) routine.returns.push_back(block);
      const bool in_subroutine = blocks_[block].routine != RoutineId(0);
      if (EndsIn(block, in_subroutine ? Opcode::kStackReturn : Opcode::kReturn)) {
        return Refuse(block, "a subroutine ends with return, and a function with pseudo_fret");
      }
      if (branch.falls_through && block.next() == routine.blocks.last)
        return Refuse(block, "control runs off the end of the routine");
      if (branch.target.valid() && !routine.blocks.contains(branch.target))
        return Refuse(block, "a branch cannot leave its routine");
      if (branch.falls_through) edges_.emplace_back(block, block.next());
      if (branch.target.valid() && !(branch.falls_through && branch.target == block.next()))
        edges_.emplace_back(block, branch.target);
    }
    graph_.successors_.Build(blocks_.size(), edges_);
    graph_.predecessors_.Build(blocks_.size(), [this](auto add) {
      for (const auto& [from, to] : edges_) add(to, from);
    });
    return absl::OkStatus();
  }

  void AddCall(BlockId site, RoutineId callee) {
    const RoutineId caller = blocks_[site].routine;
    blocks_[site].callee = callee;
    blocks_[site].optional_call = last_[site]->predicated();
    Routine& routine = graph_.routines_[callee];
    routine.call_sites.push_back(site);
    if (!routine.callers.empty() && routine.callers.back() == caller) return;
    routine.callers.push_back(caller);
    graph_.routines_[caller].callees.push_back(callee);
  }

  absl::Status OrderRoutines() {
    if (graph_.routines_.size() == 1 && graph_.routines_.back().callees.empty()) {
      graph_.callees_first_ = {RoutineId(0)};
      return absl::OkStatus();
    }
    boost::adjacency_list<> calls(graph_.routines_.size());
    for (const RoutineId caller : graph_.routines_.ids()) {
      for (const RoutineId callee : graph_.routines_[caller].callees)
        boost::add_edge(caller.index(), callee.index(), calls);
    }
    bool recursive = false;
    std::vector<boost::default_color_type> colors(graph_.routines_.size());
    boost::depth_first_search(calls, CalleesFirst{{}, &graph_.callees_first_, &recursive}, colors.data());
    if (recursive) return BadInput(kernel_.path, ": subroutines cannot be recursive; use stack calls");
    return absl::OkStatus();
  }

  // Channels wait at the target of a forward branch, and after a backward one. They cannot pass the block that
  // they wait at, so everything that runs meanwhile lies in one range of the layout.
  void FindWaitingBlocks() {
    for (const BlockId block : blocks_.ids()) {
      const BlockId target = branches_[block].target;
      if (!Diverges(block)) continue;
      if (target > block) {
        LowerTo(blocks_[target].waits_from, block.next());
      } else if (branches_[block].falls_through) {
        LowerTo(blocks_[block.next()].waits_from, target);
      }
    }
  }

  // A backward branch inside a range makes earlier blocks run while the channels wait.
  void WidenOverLoops() {
    // Disjoint runs of the blocks seen so far, each from the earliest block that it can get back to.
    std::vector<BlockId> run_starts;
    const auto start_of_run = [&](BlockId block) { return *(std::ranges::upper_bound(run_starts, block) - 1); };
    std::vector<std::pair<BlockId, BlockId>> loops;
    for (const BlockId block : blocks_.ids()) {
      BlockId& from = blocks_[block].waits_from;
      if (from.valid() && from < block) from = start_of_run(from);
      run_starts.push_back(block);
      const BlockId target = branches_[block].target;
      if (!target.valid() || target > block) continue;
      while (run_starts.back() > target) run_starts.pop_back();
      loops.emplace_back(target, block);
    }
    for (const BlockId block : blocks_.ids()) blocks_[block].earliest = start_of_run(block);
    for (const BlockId block : blocks_.ids()) {
      const bool shares_run = block.next() < blocks_.next_id() && blocks_[block.next()].earliest <= block;
      blocks_[block].repeats = blocks_[block].earliest < block || shares_run || branches_[block].target == block;
    }
  }

  // A stop is a block at which a thread with no active channel may land: one where channels wait, or the block of
  // a `while` after a `break`, which the hardware runs with an empty mask. Gives each stop the start of its range.
  IdVector<BlockId, BlockId> FindStops() const {
    IdVector<BlockId, BlockId> from;
    for (const FlowBlock& block : blocks_) from.Add(block.waits_from);
    for (const BlockId block : blocks_.ids()) {
      if (!Diverges(block)) continue;
      const BlockId jump = last_[block]->src(0).label();
      if (jump <= block || jump >= branches_[block].target) continue;
      const IdRange<InstId> body = kernel_.blocks[jump].instructions;
      if (body.empty() || !IsJoin(kernel_.instructions[body.first].opcode)) LowerTo(from[jump], block.next());
    }
    return from;
  }

  // For each block, the nearest later stop whose range holds it.
  void FindNextStops(const IdVector<BlockId, BlockId>& from) {
    next_stop_.Assign(blocks_.size());
    std::vector<BlockId> open;
    for (BlockId block = blocks_.next_id().previous(); block.valid(); block = block.previous()) {
      while (!open.empty() && from[open.back()] > block) open.pop_back();
      if (!open.empty()) next_stop_[block] = open.back();
      blocks_[block].divergent = !open.empty();
      if (from[block].valid()) open.push_back(block);
    }
  }

  // When a branch leaves no channel active, the thread visits stop after stop until it finds some.
  void AddPhysicalEdges() {
    const IdVector<BlockId, BlockId> from = FindStops();
    FindNextStops(from);
    IdVector<BlockId, BlockId> reach(blocks_.size());  // how far a thread that lands here may have to go
    for (const BlockId block : blocks_.ids()) {
      if (reach[block] > block) {
        const BlockId stop = blocks_[block].skips_to = next_stop_[block];
        reach[stop] = std::max(reach[stop], reach[block]);
      }
      if (!Diverges(block) || block.next() == EndOfRoutine(block)) continue;
      const Branch& branch = branches_[block];
      const BlockId stop = from[block.next()].valid() ? block.next() : next_stop_[block.next()];
      if (!stop.valid() || (branch.target <= block && branch.falls_through)) continue;
      if (stop != branch.target && !(stop == block.next() && branch.falls_through)) edges_.emplace_back(block, stop);
      reach[stop] = std::max(reach[stop], branch.target);
    }
    graph_.physical_successors_.Build(blocks_.size(), edges_);
  }

  // A jmpi or a return takes the whole thread, so it must not pass a block at which channels wait.
  bool Passes(BlockId block, BlockId stop) const {
    if (EndsIn(block, Opcode::kJmpi)) return branches_[block].target > stop;
    return EndsIn(block, Opcode::kReturn) || EndsIn(block, Opcode::kStackReturn);
  }

  absl::Status CheckJumps() const {
    IdVector<BlockId, BlockId> searched_for(blocks_.size());
    for (const BlockId block : blocks_.ids()) {
      for (BlockId stop = next_stop_[block]; stop.valid() && Passes(block, stop); stop = next_stop_[stop]) {
        if (searched_for[stop] != stop) SPILLWAY_RETURN_IF_ERROR(CheckNotStranded(stop, searched_for));
      }
    }
    return absl::OkStatus();
  }

  // The ranges are generous, so follow the thread from each branch that parks channels at `stop`.
  absl::Status CheckNotStranded(BlockId stop, IdVector<BlockId, BlockId>& searched_for) const {
    std::vector<BlockId> pending;
    const auto visit = [&](BlockId block) {
      if (block.valid() && block < stop && std::exchange(searched_for[block], stop) != stop) pending.push_back(block);
    };
    searched_for[stop] = stop;
    for (const BlockId source : graph_.predecessors(stop)) {
      if (!Diverges(source) || (branches_[source].target > source && branches_[source].target != stop)) continue;
      for (const BlockId next : graph_.physical_successors(source)) visit(next);
    }
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (Passes(block, stop))
        return Refuse(block, Concat("this would strand the channels that wait at ", kernel_.NameOf(stop)));
      visit(blocks_[block].skips_to);
      for (const BlockId next : graph_.physical_successors(block)) visit(next);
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

  const Kernel& kernel_;
  FlowGraph graph_;
  IdVector<BlockId, FlowBlock>& blocks_;
  IdVector<BlockId, const Instruction*> last_;
  IdVector<BlockId, Branch> branches_;
  IdVector<BlockId, BlockId> next_stop_;
  std::vector<std::pair<BlockId, BlockId>> edges_;
};

absl::StatusOr<FlowGraph> FlowGraph::Build(const Kernel& kernel) { return FlowGraphBuilder(kernel).Build(); }

}  // namespace spillway::visa
