#include "visa/asm/lowering_steps.h"

namespace spillway::visa {

Kernel DropMarkers(const Kernel& kernel) {
  return RewriteInstructions(kernel, 0, [&](BlockId, InstId id, Kernel& out) {
    if (!IsMarker(kernel.instructions[id].opcode)) out.instructions.Add(kernel.instructions[id]);
  });
}

}  // namespace spillway::visa
