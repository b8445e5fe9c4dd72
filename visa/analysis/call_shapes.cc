#include "visa/analysis/call_shapes.h"

#include <algorithm>

#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

bool Names(const Kernel& kernel, const Operand& operand, Builtin builtin) {
  return operand.is_variable() && !operand.indirect && kernel.variables[operand.variable()].builtin == builtin;
}

void Include(AreaMask& area, const Footprint& footprint, int row_bytes) {
  area.resize(std::max(Count(area), CeilDiv(footprint.end, row_bytes)));
  for (int row = footprint.begin / row_bytes; row * row_bytes < footprint.end; ++row) {
    area[row] |= footprint.MaskAt(row * row_bytes, row_bytes);
  }
}

// True if that added anything.
bool Include(AreaMask& area, const AreaMask& more) {
  bool grew = false;
  area.resize(std::max(area.size(), more.size()));
  for (size_t row = 0; row < more.size(); ++row) {
    grew |= (more[row] & ~area[row]) != 0;
    area[row] |= more[row];
  }
  return grew;
}

// Carries each block's bytes forward, as far as the next stack call.
void SpreadToCalls(const FlowGraph& graph, IdVector<BlockId, AreaMask>& areas) {
  std::vector<BlockId> pending;
  for (const BlockId block : graph.ids()) {
    if (!areas[block].empty()) pending.push_back(block);
  }
  const auto pass_on = [&](BlockId from, BlockId to) {
    if (Include(areas[to], areas[from])) pending.push_back(to);
  };
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (graph[block].stack_call) continue;
    for (const BlockId next : graph.successors(block)) pass_on(block, next);
    if (graph[block].callee.valid()) pass_on(block, graph.routines()[graph[block].callee].blocks.first);
    const Routine& routine = graph.routines()[graph[block].routine];
    if (!std::ranges::binary_search(routine.returns, block)) continue;
    for (const BlockId site : routine.call_sites) pass_on(block, site.next());
  }
}

// Results end below a declared variable that the code still wants after its first block.
int RoomForResults(const Kernel& kernel, const Abi& abi) {
  int rows = abi.result_rows;
  const auto note = [&](const Variable& variable) {
    if (variable.file != File::kGrf || !variable.placed() || variable.builtin != Builtin::kNone) return;
    if (variable.location + variable.size_bytes > abi.first_argument * kernel.grf_bytes())
      rows = std::clamp(variable.location / kernel.grf_bytes() - abi.first_argument, 0, rows);
  };
  for (InstId id = kernel.blocks[BlockId(0)].instructions.last; id < kernel.instructions.next_id(); id = id.next()) {
    for (const Operand& operand : kernel.instructions[id].operands) {
      if (operand.is_variable() || operand.kind == OperandKind::kAddressOf) note(kernel.variables[operand.variable()]);
    }
  }
  for (const Variable& variable : kernel.variables) {
    if (variable.output) note(variable);
  }
  return rows;
}

AreaMask FirstRowsOf(AreaMask area, int rows) {
  area.resize(std::min(Count(area), rows));
  return area;
}

}  // namespace

CallShapes::CallShapes(const Kernel& kernel, const FlowGraph& graph, UnstatedSizes unstated)
    : arguments_(graph.size()) {
  AddNamedBytes(kernel, graph);
  AddPassedOn(kernel, graph, unstated);
}

void CallShapes::AddNamedBytes(const Kernel& kernel, const FlowGraph& graph) {
  const int row_bytes = kernel.grf_bytes();
  for (const BlockId block : graph.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      if (Names(kernel, inst.dst(), Builtin::kArg))
        Include(arguments_[block], FootprintOf(inst, Port::kDst, row_bytes), row_bytes);
      if (Names(kernel, inst.dst(), Builtin::kRetval))
        Include(returned_, FootprintOf(inst, Port::kDst, row_bytes), row_bytes);
      for (const Port port : kPorts) {
        if (!Names(kernel, inst[port], Builtin::kRetval)) continue;
        result_rows_ = std::max(result_rows_, CeilDiv(FootprintOf(inst, port, row_bytes).end, row_bytes));
      }
    }
  }
  std::ranges::replace(returned_, uint64_t{0}, LowBits(row_bytes));
  SpreadToCalls(graph, arguments_);
}

void CallShapes::AddPassedOn(const Kernel& kernel, const FlowGraph& graph, UnstatedSizes unstated) {
  const Abi abi(kernel);
  const auto rows_of = [&](std::optional<int> stated, int most) {
    return std::min(most, stated.value_or(unstated == UnstatedSizes::kWholeArea ? most : 0));
  };
  const auto sizes_at = [&](BlockId block) { return ParseCallSizes(kernel.text[kernel.TerminatorOf(block)->note]); };
  const uint64_t whole = LowBits(kernel.grf_bytes());
  const CallSizes& own = kernel.attributes.sizes;
  const int room = RoomForResults(kernel, abi);

  IdVector<BlockId, AreaMask> arrived(graph.size());
  if (kernel.IsFunction()) arrived[BlockId(0)].assign(rows_of(own.arguments, abi.argument_rows), whole);
  for (const BlockId block : graph.ids()) {
    if (!graph[block].stack_call) continue;
    const std::optional<int> stated = sizes_at(block).results;
    const int rows = rows_of(stated, stated ? abi.result_rows : room);
    result_rows_ = std::max(result_rows_, rows);
    for (const BlockId next : graph.successors(block)) Include(arrived[next], AreaMask(rows, whole));
  }
  SpreadToCalls(graph, arrived);
  for (const BlockId block : graph.ids()) {
    const Instruction* last = kernel.TerminatorOf(block);
    if (graph[block].stack_call)
      Include(arguments_[block], FirstRowsOf(arrived[block], rows_of(sizes_at(block).arguments, abi.argument_rows)));
    if (last != nullptr && last->opcode == Opcode::kStackReturn)
      Include(returned_, FirstRowsOf(arrived[block], rows_of(own.results, abi.result_rows)));
  }
}

}  // namespace spillway::visa
