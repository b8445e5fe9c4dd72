#include "visa/analysis/kernel_flow.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "visa/analysis/branches.h"
#include "visa/flow/branch_edges.h"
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
    if (!divergent_.empty()) AddThreadEdges(FindStops(), divergent_, edges_);
    return FlowGraph::Build(shapes_, std::move(edges_), names_);
  }

 private:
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
    const BlockExit exit{block, branch.target, branch.falls_through, EndsRoutine(block)};
    AddChannelEdges(exit, IsSimdBranch(opcode), edges_);
    if (IsSimdBranch(opcode)) divergent_.push_back(exit);
    return absl::OkStatus();
  }

  // A stop is a block at which a thread with no active channel may land: one where channels wait, or the block of
  // a `while` after a `break`, which the hardware runs with an empty mask. Gives each stop the start of its range.
  IdVector<BlockId, BlockId> FindStops() const {
    IdVector<BlockId, BlockId> from = FindWaits(shapes_.size(), edges_).from;
    for (const BlockExit& exit : divergent_) {
      const BlockId block = exit.block;
      const BlockId jump = kernel_.TerminatorOf(block)->src(0).label();
      if (jump <= block || jump >= exit.target) continue;
      const IdRange<InstId> body = kernel_.blocks[jump].instructions;
      if (body.empty() || !IsJoin(kernel_.instructions[body.first].opcode)) LowerTo(from[jump], block.next());
    }
    return from;
  }

  const Kernel& kernel_;
  BlockNames names_;
  IdVector<BlockId, BlockShape> shapes_;
  std::vector<FlowEdge> edges_;
  std::vector<BlockExit> divergent_;
  bool in_subroutine_ = false;
};

}  // namespace

absl::StatusOr<FlowGraph> BuildFlowGraph(const Kernel& kernel) { return FlowDescriber(kernel).Build(); }

absl::StatusOr<LoopForest> FindLoops(const Kernel& kernel, const FlowGraph& graph) {
  return LoopForest::Build(
      graph, [&kernel](BlockId block) { return kernel.blocks[block].frequency; }, NamesOf(kernel));
}

}  // namespace spillway::visa
