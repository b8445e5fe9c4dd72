// Which operands give the same value to every active channel.
//
// A variable is uniform if every write computes it for all the kernel's channels from uniform operands, and no
// channel can miss a write and still read it. That holds if the writes are outside divergent control flow, or if
// each block writes it before reading it. The analysis assumes the best and spreads divergence, so a cycle of
// uniform values stays uniform.
#pragma once

#include <cstdint>

#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

class Uniformity {
 public:
  Uniformity(const Kernel& kernel, const FlowGraph& graph);

  // For a source or the predicate.
  bool IsUniform(const Instruction& inst, Port port) const;

 private:
  struct Facts {
    bool divergent = false;
    bool written_in_divergence = false;
    bool crosses_blocks = false;  // some read has no write before it in its block
    uint8_t element_bytes = 0;    // of its writes
    BlockId last_written;
  };

  void NoteReads(const Instruction& inst, BlockId block);
  void NoteWrite(const Kernel& kernel, const Instruction& inst, Port port, BlockId block, bool in_divergence);
  void Spread(const Kernel& kernel);

  IdVector<VarId, Facts> facts_;
};

}  // namespace spillway::visa
