// Runs of blocks that an analysis can cross in one step.
//
// A *section* is a run of blocks that control enters only at its first, and leaves only for the block after its last.
// Every block in it lies on a path from the one to the other. So a value that it does not name is in the same state
// all through it, however many branches and loops it holds.
#pragma once

#include "visa/flow/flow_graph.h"

namespace spillway::visa {

class Sections {
 public:
  explicit Sections(const FlowGraph& graph);

  // The first block of the longest section that starts after `limit` and leads to `next`, if there is one. It holds
  // every earlier block that has an edge to `next`. Takes logarithmic time.
  BlockId LongestBefore(BlockId next, BlockId limit) const {
    return ends_[next].start > limit ? Extend(next, limit) : BlockId();
  }

 private:
  // The edges of a block, in both forms of the flow graph.
  struct Edges {
    BlockId lowest_from;
    BlockId highest_from;
    BlockId lowest_to;
    BlockId highest_to;
    bool on_a_path = false;  // from the start of its routine, through a successor, to an end
  };
  // The sections that lead to one block. Longer ones are chains of shortest ones.
  struct End {
    BlockId start;    // of the shortest
    BlockId longest;  // the start of the longest
    BlockId jump;     // an earlier end in the chain, or itself for the first
    int length = 0;   // of the chain before it
  };

  static IdVector<BlockId, Edges> FindEdges(const FlowGraph& graph);
  BlockId FindShortest(const IdVector<BlockId, Edges>& edges, BlockId next, int most_steps) const;
  BlockId Extend(BlockId next, BlockId limit) const;

  IdVector<BlockId, End> ends_;
};

}  // namespace spillway::visa
