#include "visa/analysis/call_shapes.h"

#include <algorithm>

#include "visa/ir/footprint.h"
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

}  // namespace

CallShapes::CallShapes(const Kernel& kernel, const FlowGraph& graph) : arguments_(graph.size()) {
  const int row_bytes = kernel.grf_bytes();
  std::vector<BlockId> pending;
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
    if (!arguments_[block].empty()) pending.push_back(block);
  }
  std::ranges::replace(returned_, uint64_t{0}, LowBits(row_bytes));

  const auto pass_on = [&](BlockId from, BlockId to) {
    if (Include(arguments_[to], arguments_[from])) pending.push_back(to);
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

}  // namespace spillway::visa
