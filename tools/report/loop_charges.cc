#include "tools/report/loop_charges.h"

#include <algorithm>

namespace spillway::tools {

LoopCharges::LoopCharges(const visa::FlowGraph& graph, const visa::LoopForest& loops,
                         std::span<const visa::FlowEdge> recursive_calls)
    : graph_(graph), loops_(loops) {
  IdVector<visa::RoutineId, visa::LoopId> recalled_by(graph.routines().size());
  ShareOut(recalled_by);
  for (const visa::FlowEdge& call : recursive_calls) {
    if (const visa::LoopId loop = LoopOf(call.from); loop.valid()) recalled_by[graph[call.to].routine] = loop;
  }
  ShareOut(recalled_by);
}

void LoopCharges::ShareOut(const IdVector<visa::RoutineId, visa::LoopId>& recalled_by) {
  of_routine_.Assign(graph_.routines().size());
  for (auto id = graph_.callees_first().rbegin(); id != graph_.callees_first().rend(); ++id) {
    const std::vector<visa::BlockId>& sites = graph_.routines()[*id].call_sites;
    if (sites.empty() || recalled_by[*id].valid()) {
      of_routine_[*id][recalled_by[*id]] = 1;
      continue;
    }
    double runs = 0;
    for (const visa::BlockId site : sites) runs += loops_.WeightOf(site);
    for (const visa::BlockId site : sites) {
      for (const auto& [loop, share] : SharesOf(site)) of_routine_[*id][loop] += share * loops_.WeightOf(site) / runs;
    }
  }
}

LoopCharges::Shares LoopCharges::SharesOf(visa::BlockId block) const {
  return loops_.LoopOf(block).valid() ? Shares{{loops_.LoopOf(block), 1}} : of_routine_[graph_[block].routine];
}

visa::LoopId LoopCharges::LoopOf(visa::BlockId block) const {
  const Shares shares = SharesOf(block);
  return std::ranges::max_element(shares, {}, &Shares::value_type::second)->first;
}

void LoopCharges::Charge(visa::BlockId block, const visa::Instruction& message, std::vector<LoopFacts>& loops,
                         SpillCode& outside) const {
  const auto code_of = [&](visa::LoopId loop) -> SpillCode& {
    return loop.valid() ? loops[loop.index()].code : outside;
  };
  SpillCode& counted = code_of(LoopOf(block));
  ++(message.dst_rows != 0 ? counted.fills : counted.spills);
  for (const auto& [loop, share] : SharesOf(block))
    code_of(loop).traffic_rows += share * SpillRowsOf(message) * loops_.WeightOf(block);
}

std::optional<int> HottestLoop(const std::vector<LoopFacts>& loops) {
  const auto hottest =
      std::ranges::max_element(loops, {}, [](const LoopFacts& loop) { return loop.code.traffic_rows; });
  if (hottest == loops.end() || hottest->code.traffic_rows == 0) return std::nullopt;
  return static_cast<int>(hottest - loops.begin());
}

}  // namespace spillway::tools
