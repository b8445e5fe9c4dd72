#include "regalloc/check/full_mask.h"

namespace spillway::regalloc::check {

visa::Kernel WithFullMask(visa::Kernel kernel, const visa::FlowGraph& graph) {
  for (const visa::BlockId block : graph.ids()) {
    if (graph[block].divergent) continue;
    for (const visa::InstId id : kernel.blocks[block].instructions) {
      visa::Instruction& inst = kernel.instructions[id];
      // A masked spill stays what it is, since its message says how it uses the channels. So does the guard's test.
      const bool stays = IsSend(inst.opcode) ? inst.inserted() : inst.role == visa::Role::kGuard;
      if ((IsArithmetic(inst.opcode) || IsSend(inst.opcode)) && !stays) inst.no_mask = true;
    }
  }
  return kernel;
}

}  // namespace spillway::regalloc::check
