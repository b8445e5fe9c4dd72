#include "spill/ranges/calls.h"

namespace spillway::spill {

CallSites::CallSites(const Program& program) {
  for (const BlockId block : program.graph.ids()) {
    const visa::FlowBlock& flow = program.graph[block];
    if (flow.stack_call || flow.callee.valid()) sites_.push_back({program.steps.TailOf(block), flow.callee});
    has_stack_calls_ |= flow.stack_call;
  }
}

bool CallSites::IsResult(const Values& values, CellId cell, int step) {
  if (!values.RootOf(cell).owns_rows) return false;
  const std::span<const AccessId> accesses = values.table().AccessesOf(cell);
  auto access = std::ranges::lower_bound(accesses, step, {}, [&](AccessId id) { return values.access(id).step; });
  for (; access != accesses.end() && values.access(*access).step == step; ++access) {
    if (values.access(*access).writes()) return true;
  }
  return false;
}

}  // namespace spillway::spill
