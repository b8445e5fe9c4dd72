// The arguments and results of stack calls. A dump does not state their sizes, so they are derived.
#pragma once

#include <cstdint>
#include <vector>

#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// A byte mask for each GRF of the argument area, from its first.
using AreaMask = std::vector<uint64_t>;

class CallShapes {
 public:
  CallShapes(const Kernel& kernel, const FlowGraph& graph);

  // What the call that ends the block reads: the bytes written through `%arg` on some path since the last call.
  const AreaMask& ArgumentsOf(BlockId block) const { return arguments_[block]; }
  // What a return reads: the bytes that the function writes through `%retval`, and the GRFs below those that it
  // never writes, which pass a value through.
  const AreaMask& returned() const { return returned_; }
  // How many GRFs of the area a call is taken to define: every one that is read through `%retval`, or returned.
  int result_rows() const { return result_rows_; }

 private:
  IdVector<BlockId, AreaMask> arguments_;
  AreaMask returned_;
  int result_rows_ = 0;
};

}  // namespace spillway::visa
