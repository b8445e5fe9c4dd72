#include "tools/rewrite/flow.h"

#include "visa/flow/branch_edges.h"

namespace spillway::rewrite {
namespace {

visa::BlockExit ExitOf(const Program& program, BlockId id) {
  const Block& block = program.blocks[id];
  const bool ends_routine = id.next() == program.blocks.next_id() || program.blocks[id.next()].starts_subroutine;
  const bool jumps = block.target.valid() && !program.blocks[block.target].starts_subroutine;
  return {id, jumps ? block.target : BlockId(), !ends_routine && (!jumps || block.conditional), ends_routine};
}

}  // namespace

Flow FindFlow(const Program& program) {
  IdVector<BlockId, visa::BlockExit> exits;
  IdVector<BlockId, uint8_t> diverges;
  for (const BlockId id : program.blocks.ids()) {
    const visa::BlockExit& exit = exits[exits.Add(ExitOf(program, id))];
    // A branch back that all channels take leaves none behind.
    diverges.Add(exit.target.valid() && program.blocks[id].per_channel && (exit.target > id || exit.falls_through));
  }
  Flow flow;
  IdVector<BlockId, BlockId> from;
  // The thread cannot jump over a block at which channels wait, so the channels of such a jump wait at its target.
  for (bool changed = true; std::exchange(changed, false);) {
    flow.edges.clear();
    for (const visa::BlockExit& exit : exits) AddChannelEdges(exit, diverges[exit.block] != 0, flow.edges);
    from = FindWaits(exits.size(), flow.edges).from;
    const IdVector<BlockId, BlockId> next_stop = FindNextStops(from);
    for (const visa::BlockExit& exit : exits) {
      const BlockId stop = next_stop[exit.block];
      if (stop.valid() && stop < exit.target) changed |= std::exchange(diverges[exit.block], 1) == 0;
    }
  }
  std::vector<visa::BlockExit> divergent;
  for (const visa::BlockExit& exit : exits) {
    if (diverges[exit.block] != 0) divergent.push_back(exit);
    flow.joins.Add(from[exit.block].valid());
  }
  AddThreadEdges(from, divergent, flow.edges);
  return flow;
}

}  // namespace spillway::rewrite
