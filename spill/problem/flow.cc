#include "spill/problem/flow.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

static_assert(static_cast<int>(host::EdgeKind::kChannels) == static_cast<int>(visa::Passage::kChannels) &&
              static_cast<int>(host::EdgeKind::kSkip) == static_cast<int>(visa::Passage::kSkip));

class FlowFinder {
 public:
  explicit FlowFinder(const host::Problem& problem)
      : problem_(problem), ways_out_(problem.blocks.size()), ways_in_(problem.blocks.size()) {}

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
  // and must not be held there on the other ways into that block.
  bool NextBlockTakesResults(int block, int call) const {
    if (ways_out_[block] != WayOut::kFallsThrough) return false;
    if (ways_in_[block + 1] == 1 || problem_.instructions[call].kind != host::InstructionKind::kCall) return true;
    const int end = call + 1 < Count(problem_.instructions) ? problem_.instructions[call + 1].first_operand
                                                            : Count(problem_.operands);
    return std::all_of(problem_.operands.begin() + problem_.instructions[call].first_operand,
                       problem_.operands.begin() + end, [this](const host::Operand& operand) {
                         return operand.effect == host::Effect::kRead ||
                                problem_.variables[operand.variable].fixed_byte != host::kNone;
                       });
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
      if (inst.kind < host::InstructionKind::kCall) continue;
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
  Flow flow_;
  std::vector<WayOut> ways_out_;
  std::vector<int> ways_in_;
  std::vector<BlockId> first_part_;  // of each of the host's blocks, and one more for the end
  std::vector<std::pair<BlockId, int>> calls_;
  IdVector<BlockId, visa::BlockShape> shapes_;
  std::vector<visa::FlowEdge> edges_;
};

}  // namespace

absl::StatusOr<Flow> BuildFlow(const host::Problem& problem) { return FlowFinder(problem).Run(); }

}  // namespace spillway::spill
