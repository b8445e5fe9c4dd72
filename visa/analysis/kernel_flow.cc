#include "visa/analysis/kernel_flow.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "visa/analysis/branches.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

BlockNames NamesOf(const Kernel& kernel) {
  const auto refuse = [&kernel](BlockId block, std::string_view cause) {
    if (!block.valid()) return BadInput(kernel.path, ": ", cause);
    const InstId last = kernel.blocks[block].instructions.last.previous();
    return BadInput(Where(kernel, kernel.instructions[last.valid() ? last : InstId(0)]), ": ", cause);
  };
  return {[&kernel](BlockId block) { return kernel.NameOf(block); }, refuse};
}

class FlowDescriber {
 public:
  explicit FlowDescriber(const Kernel& kernel) : kernel_(kernel), names_(NamesOf(kernel)) {}

  absl::StatusOr<FlowGraph> Build() {
    shapes_.Reserve(kernel_.blocks.size());
    edges_.reserve(2 * static_cast<size_t>(kernel_.blocks.size()));
    for (const BlockId block : kernel_.blocks.ids()) SPILLWAY_RETURN_IF_ERROR(AddBlock(block));
    if (!divergent_.empty()) AddThreadEdges();
    return FlowGraph::Build(shapes_, std::move(edges_), names_);
  }

 private:
  // A branch that may send some channels one way and some the other.
  struct DivergentBranch {
    BlockId block;
    Branch branch;
  };

  bool EndsRoutine(BlockId block) const {
    return block.next() == kernel_.blocks.next_id() || kernel_.blocks[block.next()].Has(BlockTag::kInit);
  }

  absl::Status AddBlock(BlockId block) {
    const Instruction* last = kernel_.TerminatorOf(block);
    const Opcode opcode = last != nullptr ? last->opcode : Opcode::kNop;
    Branch branch = BranchOf(kernel_, block);
    BlockShape& shape = shapes_.AddDefault();
    shape.starts_routine = kernel_.blocks[block].Has(BlockTag::kInit);
    shape.callee = opcode == Opcode::kCall ? std::exchange(branch.target, BlockId()) : BlockId();
    shape.optional_call = opcode == Opcode::kCall && last->predicated();
    shape.stack_call = opcode == Opcode::kStackCall;
    shape.returns = opcode == Opcode::kReturn;
    shape.exit = opcode == Opcode::kStackReturn || (last != nullptr && last->end_of_thread);
    shape.needs_all_channels = IsReturn(opcode);
    in_subroutine_ |= shape.starts_routine && block != BlockId(0);
    if (opcode == (in_subroutine_ ? Opcode::kStackReturn : Opcode::kReturn))
      return names_.refuse(block, "a subroutine ends with return, and a function with pseudo_fret");
    if (branch.falls_through && EndsRoutine(block))
      return names_.refuse(block, "control runs off the end of the routine");
    if (branch.target >= kernel_.blocks.next_id()) return names_.refuse(block, "a branch cannot leave its routine");
    AddChannelEdges(block, branch, IsSimdBranch(opcode));
    return absl::OkStatus();
  }

  // Channels wait at the target of a forward branch, and after a backward one.
  void AddChannelEdges(BlockId block, const Branch& branch, bool diverges) {
    const auto add = [&](BlockId to, bool waits) {
      edges_.push_back({block, to, diverges && waits ? Passage::kChannels : Passage::kBoth});
    };
    if (diverges) divergent_.push_back({block, branch});
    if (branch.falls_through) add(block.next(), branch.target <= block.next());
    if (branch.target.valid() && !(branch.falls_through && branch.target == block.next()))
      add(branch.target, branch.target > block);
  }

  // A stop is a block at which a thread with no active channel may land: one where channels wait, or the block of
  // a `while` after a `break`, which the hardware runs with an empty mask. Gives each stop the start of its range.
  IdVector<BlockId, BlockId> FindStops() const {
    IdVector<BlockId, BlockId> from = FindWaits(shapes_.size(), edges_).from;
    for (const auto& [block, branch] : divergent_) {
      const BlockId jump = kernel_.TerminatorOf(block)->src(0).label();
      if (jump <= block || jump >= branch.target) continue;
      const IdRange<InstId> body = kernel_.blocks[jump].instructions;
      if (body.empty() || !IsJoin(kernel_.instructions[body.first].opcode)) LowerTo(from[jump], block.next());
    }
    return from;
  }

  // When a branch leaves no channel active, the thread visits stop after stop until it finds some.
  void AddThreadEdges() {
    const IdVector<BlockId, BlockId> from = FindStops();
    const IdVector<BlockId, BlockId> next_stop = FindNextStops(from);
    IdVector<BlockId, BlockId> reach(shapes_.size());  // how far a thread that lands here may have to go
    auto divergent = divergent_.begin();
    for (const BlockId block : shapes_.ids()) {
      if (const BlockId stop = next_stop[block]; reach[block] > block && stop.valid()) {
        edges_.push_back({block, stop, Passage::kSkip});
        reach[stop] = std::max(reach[stop], reach[block]);
      }
      if (divergent == divergent_.end() || divergent->block != block) continue;
      const Branch& branch = divergent++->branch;
      if (EndsRoutine(block)) continue;
      const BlockId stop = from[block.next()].valid() ? block.next() : next_stop[block.next()];
      if (!stop.valid() || (branch.target <= block && branch.falls_through)) continue;
      if (stop != branch.target && !(stop == block.next() && branch.falls_through))
        edges_.push_back({block, stop, Passage::kThread});
      reach[stop] = std::max(reach[stop], branch.target);
    }
  }

  const Kernel& kernel_;
  BlockNames names_;
  IdVector<BlockId, BlockShape> shapes_;
  std::vector<FlowEdge> edges_;
  std::vector<DivergentBranch> divergent_;
  bool in_subroutine_ = false;
};

}  // namespace

absl::StatusOr<FlowGraph> BuildFlowGraph(const Kernel& kernel) { return FlowDescriber(kernel).Build(); }

absl::StatusOr<LoopForest> FindLoops(const Kernel& kernel, const FlowGraph& graph) {
  return LoopForest::Build(
      graph, [&kernel](BlockId block) { return kernel.blocks[block].frequency; }, NamesOf(kernel));
}

}  // namespace spillway::visa
