#include "spill/problem/flow.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "spill/problem/culprit.h"
#include "spill/problem/expansion.h"
#include "spill/problem/kinds.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

static_assert(static_cast<int>(host::EdgeKind::kChannels) == static_cast<int>(visa::Passage::kChannels) &&
              static_cast<int>(host::EdgeKind::kSkip) == static_cast<int>(visa::Passage::kSkip));

// Below this many blocks, finding the sections takes longer than walking through them.
constexpr int kFewBlocks = 16;

class FlowFinder {
 public:
  FlowFinder(const visa::Target& target, const host::Problem& problem)
      : problem_(problem),
        calls_end_blocks_(target.runs_kernels()),
        ways_out_(problem.blocks.size()),
        ways_in_(problem.blocks.size()) {}

  absl::StatusOr<Flow> Run() {
    for (const host::Edge& edge : problem_.edges) NoteWayOut(edge);
    flow_.parts.Reserve(Count(problem_.blocks));
    shapes_.Reserve(Count(problem_.blocks));
    first_part_.reserve(problem_.blocks.size() + 1);
    edges_.reserve(problem_.edges.size());
    for (int block = 0; block < Count(problem_.blocks); ++block) Split(block);
    first_part_.push_back(flow_.parts.next_id());
    for (const auto& [site, callee] : calls_) shapes_[site].callee = first_part_[callee];
    for (const host::Edge& edge : problem_.edges) {
      const BlockId from =
          edge.kind == host::EdgeKind::kSkip ? first_part_[edge.from] : first_part_[edge.from + 1].previous();
      edges_.push_back({from, first_part_[edge.to], static_cast<visa::Passage>(edge.kind)});
    }
    const visa::BlockNames names{[this](BlockId block) { return NameOf(block); },
                                 [this](BlockId block, std::string_view cause) { return Refuse(block, cause); }};
    SPILLWAY_ASSIGN_OR_RETURN(flow_.graph, visa::FlowGraph::Build(shapes_, std::move(edges_), names));
    const auto frequency_of = [this](BlockId block) {
      return problem_.blocks[flow_.parts[block].host_block].frequency;
    };
    SPILLWAY_ASSIGN_OR_RETURN(flow_.loops, visa::LoopForest::Build(flow_.graph, frequency_of, names));
    if (flow_.graph.size() >= kFewBlocks) flow_.sections.emplace(flow_.graph);
    return std::move(flow_);
  }

 private:
  enum class WayOut : uint8_t { kNone, kFallsThrough, kOther };

  void NoteWayOut(const host::Edge& edge) {
    ++ways_in_[edge.to];
    if (edge.kind == host::EdgeKind::kSkip) return;
    const bool falls = edge.kind == host::EdgeKind::kBoth && edge.to == edge.from + 1;
    WayOut& way = ways_out_[edge.from];
    way = falls && way == WayOut::kNone ? WayOut::kFallsThrough : WayOut::kOther;
  }

  // Whether the edits after the call that ends a block can go in the next. A result stays in its register until them,
  // and must not be held there on the other ways into that block. But Intel's IRs have no place after a call, so there
  // the results of their conventions are: return addresses, and an implied area of fixed registers.
  bool NextBlockTakesResults(int block, int call) {
    if (ways_out_[block] != WayOut::kFallsThrough) return false;
    const int callee = problem_.instructions[call].callee;
    const std::span<const host::Operand> operands = OperandsOf(problem_, call);
    const bool has_area = std::ranges::any_of(operands, [this](const host::Operand& each) {
      return each.reach == host::Reach::kImplied && each.effect != host::Effect::kRead && IsFixed(each);
    });
    return ways_in_[block + 1] == 1 || std::ranges::all_of(operands, [&](const host::Operand& each) {
             if (each.effect == host::Effect::kRead) return true;
             return calls_end_blocks_ &&
                    (callee == host::kNone ? has_area && IsFixed(each) : IsReturnAddress(each.variable, callee));
           });
  }

  bool IsFixed(const host::Operand& operand) const {
    return problem_.variables[operand.variable].fixed_byte != host::kNone;
  }

  // Either the subroutine reads it, or nothing does.
  bool IsReturnAddress(int variable, int callee) {
    if (reads_.empty()) ListReads();
    const auto first = std::ranges::lower_bound(reads_, std::pair(variable, 0));
    return first->first != variable || std::ranges::binary_search(reads_, std::pair(variable, callee));
  }

  void ListReads() {
    for (int id = 0, block = 0, routine = 0; id < Count(problem_.instructions); ++id) {
      for (; block < Count(problem_.blocks) && problem_.blocks[block].first_instruction <= id; ++block) {
        if (problem_.blocks[block].starts_subroutine) routine = block;
      }
      for (const host::Operand& operand : OperandsOf(problem_, id)) {
        if (operand.effect == host::Effect::kRead) reads_.emplace_back(operand.variable, routine);
      }
    }
    reads_.emplace_back(Count(problem_.variables), 0);
    std::ranges::sort(reads_);
  }

  std::string NameOf(BlockId block) const { return Concat("block ", flow_.parts[block].host_block); }

  absl::Status Refuse(BlockId block, std::string_view cause) const {
    if (!block.valid()) return BadInput(cause);
    const Flow::Part& part = flow_.parts[block];
    const int last = part.first_instruction < part.end_instruction ? part.end_instruction - 1 : host::kNone;
    return Blamed({last}, BadInput("at the end of ", NameOf(block), ": ", cause));
  }

  void Split(int block) {
    const int first = problem_.blocks[block].first_instruction;
    const int end = block + 1 < Count(problem_.blocks) ? problem_.blocks[block + 1].first_instruction
                                                       : Count(problem_.instructions);
    BlockId part = flow_.parts.Add({block, first, end});
    first_part_.push_back(part);
    shapes_.AddDefault().starts_routine = problem_.blocks[block].starts_subroutine;
    for (int id = first; id < end; ++id) {
      const host::Instruction& inst = problem_.instructions[id];
      if (!IsCallOrReturn(inst.kind)) continue;
      visa::BlockShape& shape = shapes_[part];
      shape.returns = shape.needs_all_channels = inst.kind == host::InstructionKind::kSubroutineReturn;
      shape.stack_call = inst.kind == host::InstructionKind::kCall;
      shape.optional_call = inst.conditional;
      if (inst.callee != host::kNone) calls_.emplace_back(part, inst.callee);
      if (shape.returns || (id + 1 == end && NextBlockTakesResults(block, id))) break;
      flow_.parts[part].end_instruction = id + 1;
      edges_.push_back({part, part.next()});
      part = flow_.parts.Add({block, id + 1, end});
      shapes_.AddDefault();
    }
    shapes_[part].exit = ways_out_[block] == WayOut::kNone && !shapes_[part].returns;
  }

  const host::Problem& problem_;
  bool calls_end_blocks_;
  std::vector<std::pair<int, int>>
      reads_;  // variables, with the first blocks of their routines. It ends in a spare one
  Flow flow_;
  std::vector<WayOut> ways_out_;
  std::vector<int> ways_in_;
  std::vector<BlockId> first_part_;  // of each of the host's blocks, and one more for the end
  std::vector<std::pair<BlockId, int>> calls_;
  IdVector<BlockId, visa::BlockShape> shapes_;
  std::vector<visa::FlowEdge> edges_;
};

}  // namespace

absl::StatusOr<Flow> BuildFlow(const visa::Target& target, const host::Problem& problem) {
  return FlowFinder(target, problem).Run();
}

}  // namespace spillway::spill
