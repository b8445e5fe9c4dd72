#include "visa/analysis/branches.h"

#include <utility>
#include <vector>

namespace spillway::visa {

Branch BranchOf(const Kernel& kernel, BlockId block) {
  const Instruction* last = kernel.TerminatorOf(block);
  if (last == nullptr) return {};
  switch (last->opcode) {
    case Opcode::kJmpi:
    case Opcode::kWhile:
      return {last->src(0).label(), last->predicated()};
    case Opcode::kIf:  // taken by the channels whose predicate is false
      return {last->src(0).label(), true};
    case Opcode::kGoto:
    case Opcode::kElse:
    case Opcode::kCont:
      return {last->sources().back().label(), last->predicated()};
    case Opcode::kBreak:  // its second label is the block of the loop's `while`
      return {last->src(1).label().next(), last->predicated()};
    case Opcode::kCall:
      return {last->src(0).label(), true};
    case Opcode::kStackCall:
      return {};
    default:
      return {BlockId(), false};
  }
}

PrintedEdges EdgesForPrinting(const Kernel& kernel) {
  std::vector<std::pair<BlockId, BlockId>> edges;
  std::vector<std::pair<BlockId, BlockId>> calls;
  const auto ends_in = [&](BlockId block, Opcode opcode) {
    const Instruction* last = kernel.TerminatorOf(block);
    return last != nullptr && last->opcode == opcode;
  };
  for (const BlockId block : kernel.blocks.ids()) {
    if (ends_in(block, Opcode::kCall)) calls.emplace_back(BranchOf(kernel, block).target, block.next());
  }
  Lists<BlockId, BlockId> return_sites;
  return_sites.Build(kernel.blocks.size(), calls);
  BlockId routine(0);
  for (const BlockId block : kernel.blocks.ids()) {
    if (kernel.blocks[block].Has(BlockTag::kInit)) routine = block;
    const Branch branch = BranchOf(kernel, block);
    const bool next = branch.falls_through && !ends_in(block, Opcode::kCall);
    if (next) edges.emplace_back(block, block.next());
    if (branch.target.valid() && !(next && branch.target == block.next())) edges.emplace_back(block, branch.target);
    if (!ends_in(block, Opcode::kReturn)) continue;
    for (const BlockId site : return_sites[routine]) edges.emplace_back(block, site);
  }
  std::erase_if(edges, [&](const auto& edge) { return edge.second >= kernel.blocks.next_id(); });
  PrintedEdges printed;
  printed.successors.Build(kernel.blocks.size(), edges);
  for (auto& [from, to] : edges) std::swap(from, to);
  printed.predecessors.Build(kernel.blocks.size(), edges);
  return printed;
}

}  // namespace spillway::visa
