// The arguments and results of stack calls. The code shows those that it writes or reads, but not those that it passes
// on unchanged. Only stated sizes show these, and a dump straight from IGC has none.
#pragma once

#include <cstdint>
#include <vector>

#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// A byte mask for each GRF of the argument area, from its first.
using AreaMask = std::vector<uint64_t>;

// What to take a size for that is not stated. An allocation and its proof must allow for the most. A run that is to
// show a result wrong can only count on the least.
enum class UnstatedSizes : uint8_t { kWholeArea, kNothing };

class CallShapes {
 public:
  CallShapes(const Kernel& kernel, const FlowGraph& graph, UnstatedSizes unstated);

  // What the call that ends the block reads: the bytes written through `%arg` on some path since the last call, and
  // what may be passed on of the function's own arguments or the last call's results.
  const AreaMask& ArgumentsOf(BlockId block) const { return arguments_[block]; }
  // What a return reads: the bytes that the function writes through `%retval`, the GRFs below those that it never
  // writes, and what may be passed on.
  const AreaMask& returned() const { return returned_; }
  // How many GRFs of the area a call is taken to define: every one that is read through `%retval`, or passed on.
  int result_rows() const { return result_rows_; }

 private:
  void AddNamedBytes(const Kernel& kernel, const FlowGraph& graph);
  void AddPassedOn(const Kernel& kernel, const FlowGraph& graph, UnstatedSizes unstated);

  IdVector<BlockId, AreaMask> arguments_;
  AreaMask returned_;
  int result_rows_ = 0;
};

}  // namespace spillway::visa
