#include "tools/report/explain.h"

#include <algorithm>
#include <map>

#include "tools/report/loop_charges.h"
#include "tools/report/origins.h"
#include "tools/report/source_lines.h"
#include "tools/report/spill_reasons.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/analysis/points_to.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

using visa::BlockId;
using visa::InstId;
using visa::LoopId;
using visa::VarId;

class Explainer {
 public:
  Explainer(const Subject& subject, Explained& result)
      : subject_(subject),
        result_(result),
        kernel_(subject.kernel),
        graph_(result.graph),
        loops_(result.loops),
        insight_(result.allocation.insight),
        origins_(subject, loops_),
        mentions_(origins_.mentions()),
        facts_(result.facts) {}

  void Run() {
    AddPressureOfCallers();
    const std::vector<InstId> path = PathToPeak();
    facts_.peak = mentions_.PlaceOf(path.back());
    FindLiveValues(path);
    GroupLiveValuesByLine();
    DescribeLoops();
    CountSpillCode();
    facts_.spilled = SpilledValues(kernel_, insight_, mentions_);
    for (SpilledValue& value : facts_.spilled) {
      value.computed = origins_.ComputationOf(value.id);
      origins_.Describe(value.id, value);
    }
    facts_.spilled_lines = SpilledLines(facts_.spilled, subject_);
    facts_.read_modify_writes = ReadModifyWrites(kernel_, insight_, mentions_);
    FindWhatToShed();
  }

 private:
  IdRange<InstId> RangeOf(LoopId id) const {
    const visa::Loop& loop = loops_.loops()[id];
    return {kernel_.blocks[loop.header].instructions.first, kernel_.blocks[loop.last].instructions.last};
  }

  BlockId BlockOf(InstId id) const {
    const auto ends_before = [&](const visa::Block& block) { return block.instructions.last <= id; };
    const auto block = std::partition_point(kernel_.blocks.begin(), kernel_.blocks.end(), ends_before);
    return BlockId(static_cast<int>(block - kernel_.blocks.begin()));
  }

  void AddPressureOfCallers() {
    std::vector<int>& pressure = result_.pressure;
    pressure.assign(insight_.pressure.begin(), insight_.pressure.end());
    result_.heaviest_calls.Assign(graph_.routines().size());
    for (auto id = graph_.callees_first().rbegin(); id != graph_.callees_first().rend(); ++id) {
      const visa::Routine& routine = graph_.routines()[*id];
      if (routine.call_sites.empty()) continue;
      const auto call_in = [&](BlockId site) { return kernel_.blocks[site].instructions.last.previous(); };
      const InstId call = call_in(
          std::ranges::max(routine.call_sites, {}, [&](BlockId site) { return pressure[call_in(site).index()]; }));
      const IdRange<InstId> range = InstructionsOf(kernel_, routine);
      const std::span<int> own = std::span(pressure).subspan(range.first.index(), range.size());
      const int kept = std::max(0, pressure[call.index()] - std::ranges::max(own));
      for (int& each : own) each += kept;
      result_.heaviest_calls[*id] = call;
    }
  }

  // Where the peak is a call, it is really in the subroutine. Gives the calls that lead there, then the instruction.
  std::vector<InstId> PathToPeak() const {
    std::vector<InstId> path;
    const auto pressure = insight_.pressure.begin();
    for (IdRange<InstId> range = kernel_.instructions.ids();;) {
      path.emplace_back(
          static_cast<int>(std::max_element(pressure + range.first.index(), pressure + range.last.index()) - pressure));
      if (kernel_.instructions[path.back()].opcode != visa::Opcode::kCall) return path;
      range = InstructionsOf(kernel_, graph_.routines()[graph_[BlockOf(path.back())].callee]);
    }
  }

  // The innermost loop that names the variable brings it round again. Outside any such loop it waits in a line.
  int IdleAround(InstId at, VarId variable) const {
    const std::span<const InstId> all = mentions_.Of(variable);
    const auto next = std::ranges::lower_bound(all, at);
    if (next != all.end() && *next == at) return 0;
    for (LoopId loop = loops_.LoopOf(BlockOf(at)); loop.valid(); loop = loops_.loops()[loop].parent) {
      const IdRange<InstId> range = RangeOf(loop);
      const auto first = std::ranges::lower_bound(all, range.first);
      const auto end = std::ranges::lower_bound(all, range.last);
      if (first == end) continue;
      if (next == first || next == end) return range.size() - ((end - 1)->index() - first->index()) - 1;
      break;
    }
    const int since = next == all.begin() ? 0 : (next - 1)->index() + 1;
    return (next == all.end() ? kernel_.instructions.size() : next->index()) - since;
  }

  void FindLiveValues(const std::vector<InstId>& path) {
    IdVector<VarId, int> bytes(kernel_.variables.size());
    IdVector<VarId, InstId> seen_at(kernel_.variables.size());
    for (const InstId at : path) {
      for (const regalloc::Span& life : insight_.lives) {
        if (!life.instructions.contains(at)) continue;
        if (std::exchange(seen_at[life.variable], at) != at) bytes[life.variable] = 0;
        bytes[life.variable] += life.size_bytes;
      }
    }
    for (const VarId id : bytes.ids()) {
      if (bytes[id] == 0) continue;
      facts_.live_at_peak.push_back({std::string(kernel_.NameOf(id)), bytes[id], IdleAround(seen_at[id], id),
                                     mentions_.DefinitionOf(id), origins_.ComputationOf(id),
                                     origins_.SourceNameOf(id)});
    }
    std::ranges::stable_sort(facts_.live_at_peak, std::greater(), &LiveValue::bytes);
  }

  void GroupLiveValuesByLine() {
    std::map<std::pair<std::string, int>, LiveLine> lines;
    for (const LiveValue& value : facts_.live_at_peak) {
      if (value.computed.source_file.empty()) continue;
      LiveLine& line = lines[{value.computed.source_file, value.computed.source_line}];
      line = {value.computed, line.values + 1, line.bytes + value.bytes};
    }
    for (const auto& [place, line] : lines) facts_.live_lines.push_back(line);
    std::ranges::stable_sort(facts_.live_lines, std::greater(), &LiveLine::bytes);
  }

  void DescribeLoops() {
    for (const LoopId id : loops_.loops().ids()) {
      const IdRange<InstId> range = RangeOf(id);
      const visa::Loop& loop = loops_.loops()[id];
      LoopFacts described{mentions_.PlaceOf(range.first), mentions_.PlaceOf(range.last.previous()), loop.depth,
                          loops_.WeightOf(loop.header)};
      for (const InstId inst : range) described.peak_grfs = std::max(described.peak_grfs, insight_.pressure[inst]);
      facts_.loops.push_back(std::move(described));
    }
  }

  // Allocation keeps the blocks, so the input's loops are those of the output.
  void CountSpillCode() {
    const visa::Kernel& output = result_.allocation.kernel;
    const LoopCharges charges(graph_, loops_);
    for (const BlockId block : output.blocks.ids()) {
      for (const InstId id : output.blocks[block].instructions) {
        const visa::Instruction& inst = output.instructions[id];
        if (SpillRowsOf(inst) != 0) charges.Charge(block, inst, facts_.loops, facts_.outside_loops);
      }
    }
  }

  // The variables that the loop or its subroutines name, or may reach through an address.
  IdVector<VarId, uint8_t> UsedIn(LoopId loop) const {
    IdVector<VarId, uint8_t> used(kernel_.variables.size());
    IdVector<visa::RoutineId, uint8_t> called(graph_.routines().size());
    const visa::PointsTo points_to(kernel_);
    std::vector<IdRange<BlockId>> pending = {{loops_.loops()[loop].header, loops_.loops()[loop].last.next()}};
    for (size_t i = 0; i < pending.size(); ++i) {
      for (const BlockId block : IdRange<BlockId>(pending[i])) {
        const visa::RoutineId callee = graph_[block].callee;
        if (callee.valid() && std::exchange(called[callee], 1) == 0)
          pending.push_back(graph_.routines()[callee].blocks);
        for (const InstId id : kernel_.blocks[block].instructions) NoteUses(kernel_.instructions[id], points_to, used);
      }
    }
    return used;
  }

  static void NoteUses(const visa::Instruction& inst, const visa::PointsTo& points_to, IdVector<VarId, uint8_t>& used) {
    for (const VarId variable : VariablesOf(inst)) used[variable] = 1;
    for (const visa::Operand& operand : inst.operands) {
      if (!operand.indirect) continue;
      for (const VarId target : points_to.TargetsOf(operand)) used[target] = 1;
    }
  }

  // Values that only pass through a loop can wait in memory outside it, so they do not count against it.
  int PeakOfOwnValues(LoopId loop) const {
    const IdRange<InstId> range = RangeOf(loop);
    const IdVector<VarId, uint8_t> used = UsedIn(loop);
    int passing_bytes = 0;
    for (const regalloc::Span& life : insight_.lives) {
      const visa::Variable& variable = kernel_.variables[life.variable];
      const bool through = life.instructions.first <= range.first && life.instructions.last >= range.last;
      if (through && used[life.variable] == 0 && !variable.placed() && !variable.no_spill)
        passing_bytes += life.size_bytes;
    }
    return facts_.loops[loop.index()].peak_grfs - passing_bytes / kernel_.grf_bytes();
  }

  void FindWhatToShed() {
    if (facts_.code.traffic_rows == 0) return;
    facts_.shed_to_fit = std::max(0, facts_.peak_grfs - facts_.available_grfs);
    facts_.hottest_loop = HottestLoop(facts_.loops);
    if (facts_.hottest_loop)
      facts_.shed_in_hottest_loop = std::max(0, PeakOfOwnValues(LoopId(*facts_.hottest_loop)) - facts_.available_grfs);
  }

  const Subject& subject_;
  Explained& result_;
  const visa::Kernel& kernel_;
  const visa::FlowGraph& graph_;
  const visa::LoopForest& loops_;
  const regalloc::Insight& insight_;
  const Origins origins_;
  const Mentions& mentions_;
  Explanation& facts_;
};

Explanation Totals(const Subject& subject, const regalloc::Allocation& allocation) {
  const Statistics& stats = allocation.stats;
  const visa::Kernel& kernel = subject.kernel;
  return {.name = subject.name,
          .kernel = kernel.name,
          .platform = kernel.target->name(),
          .platform_assumed = subject.platform_assumed,
          .estimate = kernel.from_visa,
          .simd_width = kernel.simd_size,
          .grf_count = kernel.grf_count,
          .grf_bytes = kernel.grf_bytes(),
          .threads_per_eu = ThreadsPerEu(*kernel.target, kernel.grf_count),
          .instructions = kernel.instructions.size(),
          .available_grfs = stats.available_grfs,
          .peak_grfs = stats.peak_pressure_grfs,
          .code = {stats.spills, stats.fills, stats.weighted_rows},
          .scratch_bytes = allocation.scratch_bytes};
}

}  // namespace

absl::StatusOr<Explained> Explain(const Subject& subject, int budget) {
  Explained result;
  SPILLWAY_ASSIGN_OR_RETURN(
      result.allocation, regalloc::Allocator().Allocate(subject.kernel, {.budget = budget, .record_locations = true}));
  SPILLWAY_ASSIGN_OR_RETURN(result.graph, visa::BuildFlowGraph(subject.kernel));
  SPILLWAY_ASSIGN_OR_RETURN(result.loops, visa::FindLoops(subject.kernel, result.graph));
  result.budget = budget == 0 ? subject.kernel.grf_count : budget;
  result.facts = Totals(subject, result.allocation);
  Explainer(subject, result).Run();
  return result;
}

}  // namespace spillway::tools
