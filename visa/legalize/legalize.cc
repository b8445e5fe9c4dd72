#include "visa/legalize/legalize.h"

#include <algorithm>

#include "visa/ir/finish.h"
#include "visa/ir/validate.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"
#include "visa/support/status.h"

namespace spillway::visa {

absl::Status RefuseBank(const Kernel& kernel, const Instruction& inst, Port port) {
  return BadInput(Where(kernel, inst), ": ", CauseOf(NeedOf(inst, port)), "; pass --legalize");
}

absl::Status CheckBanks(const Kernel& kernel) {
  for (const Instruction& inst : kernel.instructions) {
    for (const Port port : kPorts) {
      if (NeedOf(inst, port) != Need::kNothing) return RefuseBank(kernel, inst, port);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Kernel> Legalize(const Kernel& kernel) {
  const auto splits = [](const Instruction& inst) { return UsesInt64(inst) && SplitsIntoHalves(inst); };
  const bool has_splits =
      LacksInt64(kernel) && std::any_of(kernel.instructions.begin(), kernel.instructions.end(), splits);
  if (!has_splits && CheckBanks(kernel).ok()) return kernel;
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
