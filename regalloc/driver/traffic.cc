#include "regalloc/driver/traffic.h"

#include <algorithm>

namespace spillway::regalloc {

Traffic CountTraffic(const visa::Kernel& kernel, const visa::LoopForest& loops) {
  Traffic traffic;
  for (const visa::BlockId block : kernel.blocks.ids()) {
    for (const visa::InstId id : kernel.blocks[block].instructions) {
      const visa::Instruction& inst = kernel.instructions[id];
      const int rows = inst.inserted() ? SpillRowsOf(inst) : 0;
      if (rows == 0) continue;
      ++(inst.dst_rows == 0 ? traffic.spills : traffic.fills);
      traffic.weighted_rows += rows * loops.WeightOf(block);
      traffic.weighted_messages += loops.WeightOf(block);
      traffic.scratch_end_bytes = std::max(traffic.scratch_end_bytes, inst.scratch_offset + rows * kernel.grf_bytes());
    }
  }
  return traffic;
}

}  // namespace spillway::regalloc
