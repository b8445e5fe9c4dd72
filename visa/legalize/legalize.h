// Bank legalisation: lets a JIT write operands wherever it has them, and moves them to where the machine needs them.
// docs/legalization.md shows how each case is spelled.
#pragma once

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Refuses the first operand that needs legalising, with its line and the cause. One cheap pass.
absl::Status CheckBanks(const Kernel& kernel);
// Its error for one operand.
absl::Status RefuseBank(const Kernel& kernel, const Instruction& inst, Port port);

// A kernel that passes CheckBanks. It is a new input: its added instructions have Role::kSource, and the line and
// source id of the instruction that they serve.
absl::StatusOr<Kernel> Legalize(const Kernel& kernel);

}  // namespace spillway::visa
