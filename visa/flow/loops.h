// Loops, and how often each block is expected to run.
//
// A loop is a cycle's strongly connected component, and its header is its first block in the layout. Its inner
// loops are the components that are left without the header. That needs no dominators, so irreducible flow is
// no special case.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "visa/flow/flow_graph.h"

namespace spillway::visa {

using LoopId = Id<struct LoopTag>;

struct Loop {
  BlockId header;
  BlockId last;  // in the layout
  LoopId parent;
  int depth = 1;
};

class LoopForest {
 public:
  // How often a block runs, or 0 if that is not known.
  using Frequencies = absl::FunctionRef<float(BlockId)>;

  // Fails beyond kMaxLoopDepth.
  static absl::StatusOr<LoopForest> Build(const FlowGraph& graph, Frequencies frequency_of, const BlockNames& names);

  // A loop comes before the loops inside it.
  const IdVector<LoopId, Loop>& loops() const { return loops_; }
  // The innermost loop around the block, if any.
  LoopId LoopOf(BlockId block) const { return loop_of_[block]; }
  int DepthOf(BlockId block) const { return loop_of_[block].valid() ? loops_[loop_of_[block]].depth : 0; }
  bool Contains(LoopId loop, BlockId block) const;
  // The block's given frequency, or else 4 to the power of its depth (at most 8) for each run of its routine.
  double WeightOf(BlockId block) const { return weights_[block]; }

 private:
  void Weigh(const FlowGraph& graph, Frequencies frequency_of);

  IdVector<LoopId, Loop> loops_;
  IdVector<BlockId, LoopId> loop_of_;
  IdVector<BlockId, double> weights_;
};

}  // namespace spillway::visa
