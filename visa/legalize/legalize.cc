#include "visa/legalize/legalize.h"

#include "visa/ir/finish.h"
#include "visa/ir/validate.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"
#include "visa/support/status.h"

namespace spillway::visa {

absl::Status CheckBanks(const Kernel& kernel) {
  const bool lacks_int64 = LacksInt64(kernel);
  for (const Instruction& inst : kernel.instructions) {
    for (const Port port : PortsAtRisk(inst)) {
      const Need need = NeedOf(inst, port);
      if (need != Need::kNothing) return BadInput(Where(kernel, inst), ": ", CauseOf(need), "; pass --legalize");
    }
    if (!lacks_int64 || !UsesInt64(inst)) continue;
    return BadInput(Where(kernel, inst), ": ", kernel.target->name(), " has no 64-bit integers",
                    SplitsIntoHalves(inst) ? "; pass --legalize" : ", and --legalize only splits moves and logic");
  }
  return absl::OkStatus();
}

absl::StatusOr<Kernel> Legalize(const Kernel& kernel) {
  if (CheckBanks(kernel).ok()) return kernel;
  Kernel legal = kernel;
  // Each pass may write what a later one rewrites. Validation finds operands that were out of bounds.
  for (const auto pass : {CopyBetweenBanks, WidenBooleans, SplitInt64, MakeScalars}) {
    SPILLWAY_ASSIGN_OR_RETURN(legal, pass(legal));
    SPILLWAY_RETURN_IF_ERROR(FinishKernel(legal));
  }
  SPILLWAY_RETURN_IF_ERROR(CheckBanks(legal));
  return legal;
}

}  // namespace spillway::visa
