#include "visa/asm/drop_markers.h"

#include "visa/analysis/bank_conflicts.h"

namespace spillway::visa {

Kernel DropMarkers(const Kernel& kernel) {
  return RewriteInstructions(kernel, 0, [&](BlockId, InstId id, Kernel& out) {
    if (EmitsCode(kernel.instructions[id].opcode)) out.instructions.Add(kernel.instructions[id]);
  });
}

}  // namespace spillway::visa
