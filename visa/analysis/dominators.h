// Dominators over the logical edges of each routine.
#pragma once

#include "visa/analysis/flow_graph.h"
#include "visa/analysis/loops.h"

namespace spillway::visa {

class Dominators {
 public:
  explicit Dominators(const FlowGraph& graph);

  // Invalid for the first block of a routine, and for a block that cannot be reached.
  BlockId ImmediateDominatorOf(BlockId block) const { return parent_[block]; }
  bool Dominates(BlockId dominator, BlockId block) const;
  // Whether the loop has one way in, so that one of its blocks dominates the rest.
  bool IsReducible(const LoopForest& forest, LoopId loop) const;

 private:
  IdVector<BlockId, BlockId> parent_;
};

}  // namespace spillway::visa
