#include "tools/listing/listing_flow.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <utility>
#include <vector>

#include "visa/support/status.h"

namespace spillway::visa {
namespace {

const Instruction& LastOf(const Kernel& kernel, BlockId block) {
  return kernel.instructions[kernel.blocks[block].instructions.last.previous()];
}

BlockId TargetOf(const Instruction& inst) {
  return IsBranch(inst.opcode) && inst.src(0).kind == OperandKind::kLabel ? inst.src(0).label() : BlockId();
}

bool FallsThrough(const Instruction& inst) {
  if (!inst.ends_block() || inst.predicated() || inst.opcode == Opcode::kCall || inst.opcode == Opcode::kIf)
    return true;
  return IsBranch(inst.opcode) && inst.opcode != Opcode::kReturn && !TargetOf(inst).valid();
}

IdVector<BlockId, BlockShape> ShapesOf(const Listing& listing) {
  const Kernel& kernel = listing.kernel;
  IdVector<BlockId, BlockShape> shapes(kernel.blocks.size());
  int function = ListedLine::kKernel;
  for (const BlockId block : kernel.blocks.ids()) {
    const Instruction& last = LastOf(kernel, block);
    const int own = listing.lines[kernel.blocks[block].instructions.first].function;
    shapes[block].starts_routine |= std::exchange(function, own) != own;
    shapes[block].returns = last.opcode == Opcode::kReturn;
    shapes[block].exit = last.end_of_thread;
    // Code finds its own address by a call to the next instruction.
    if (last.opcode != Opcode::kCall || !TargetOf(last).valid()) continue;
    const bool only_jumps = TargetOf(last) == block.next();
    if (only_jumps) continue;
    shapes[block].callee = TargetOf(last);
    shapes[TargetOf(last)].starts_routine = true;
  }
  return shapes;
}

// A call closes a recursion if its callee finishes no earlier than its caller in a depth-first search.
std::vector<FlowEdge> CutRecursion(const IdVector<BlockId, int>& routine_of, IdVector<BlockId, BlockShape>& shapes) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> calls(routine_of.back() + 1);
  for (const BlockId block : shapes.ids()) {
    if (shapes[block].callee.valid()) add_edge(routine_of[block], routine_of[shapes[block].callee], calls);
  }
  std::vector<int> finished(num_vertices(calls));
  std::vector<boost::default_color_type> colors(num_vertices(calls));
  int time = 0;
  boost::depth_first_search(
      calls, boost::make_dfs_visitor(boost::stamp_times(finished.data(), time, boost::on_finish_vertex())),
      colors.data());
  std::vector<FlowEdge> cut;
  for (const BlockId block : shapes.ids()) {
    BlockId& callee = shapes[block].callee;
    if (callee.valid() && finished[routine_of[callee]] >= finished[routine_of[block]])
      cut.push_back({block, std::exchange(callee, BlockId())});
  }
  return cut;
}

}  // namespace

absl::StatusOr<ListingFlow> FindListingFlow(const Listing& listing) {
  const Kernel& kernel = listing.kernel;
  IdVector<BlockId, BlockShape> shapes = ShapesOf(listing);
  IdVector<BlockId, int> routine_of;
  for (const BlockShape& shape : shapes)
    routine_of.Add(routine_of.empty() ? 0 : routine_of.back() + (shape.starts_routine ? 1 : 0));
  ListingFlow flow{.recursive_calls = CutRecursion(routine_of, shapes)};
  std::vector<FlowEdge> edges;
  for (const BlockId block : shapes.ids()) {
    const auto add = [&](BlockId to) {
      if (shapes.ids().contains(to) && routine_of[to] == routine_of[block]) edges.push_back({block, to});
    };
    const Instruction& last = LastOf(kernel, block);
    if (FallsThrough(last)) add(block.next());
    if (last.opcode != Opcode::kCall && !(FallsThrough(last) && TargetOf(last) == block.next())) add(TargetOf(last));
  }
  const BlockNames names = {[&](BlockId block) { return kernel.NameOf(block); },
                            [&](BlockId, std::string_view cause) { return BadInput(kernel.path, ": ", cause); }};
  SPILLWAY_ASSIGN_OR_RETURN(flow.graph, FlowGraph::Build(shapes, std::move(edges), names));
  SPILLWAY_ASSIGN_OR_RETURN(flow.loops, LoopForest::Build(
                                            flow.graph, [](BlockId) { return 0.F; }, names));
  return flow;
}

}  // namespace spillway::visa
