// The spill manager on its own: spill code for a chosen set of variables, with no register allocation.
//
// The allocator uses the same parts (ranges/, plan/ and code/), but evicts only the gaps that it must.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"
#include "visa/support/units.h"

namespace spillway::spill {

struct SpilledKernel {
  visa::Kernel kernel;
  Bytes scratch_end;
};

// Each use of the variables gets a short-lived temporary, with fills before it and stores after it where they are
// needed. GRF variables go to scratch above the kernel's private memory, by spill and fill intrinsics. Flags and
// addresses go to new GRF variables. Fails for a variable that is pre-assigned or NoSpill.
absl::StatusOr<SpilledKernel> SpillVariables(const visa::Kernel& kernel, std::span<const visa::VarId> variables);

}  // namespace spillway::spill
