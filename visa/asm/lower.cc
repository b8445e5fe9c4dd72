#include <algorithm>
#include <utility>

#include "visa/asm/assembly.h"
#include "visa/asm/guard_no_mask.h"
#include "visa/asm/lowering_steps.h"
#include "visa/ir/validate.h"
#include "visa/legalize/needs.h"
#include "visa/support/status.h"

namespace spillway::visa {

absl::StatusOr<Kernel> LowerForAssembly(const Kernel& allocated) {
  const bool lacks_int64 = LacksInt64(allocated);
  for (const Instruction& inst : allocated.instructions) {
    if (std::ranges::any_of(inst.operands, &Operand::is_variable)) {
      return BadInput(Where(allocated, inst), ": the kernel names variables; allocate it before lowering it");
    }
    if (IsScratchIntrinsic(inst.opcode)) {
      return BadInput(Where(allocated, inst), ": spill and fill intrinsics must be expanded before lowering");
    }
    if (lacks_int64 && UsesInt64(inst)) {
      return BadInput(Where(allocated, inst), ": ", allocated.target->name(), " has no 64-bit integers",
                      SplitsIntoHalves(inst) ? "; pass --legalize" : ", and --legalize only splits moves and logic");
    }
  }
  Kernel kernel = DropMarkers(allocated);
  ZeroAddresses(kernel);
  // What comes after the guards does no harm if it runs with no channel on.
  SPILLWAY_ASSIGN_OR_RETURN(kernel, GuardNoMask(CopyR0(std::move(kernel))));
  WaitForFences(kernel);
  AddWorkarounds(kernel);
  return kernel;
}

}  // namespace spillway::visa
