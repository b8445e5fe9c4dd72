// Turns the spill and fill intrinsics of an allocated kernel into messages, with the set-up that they need.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "spill/g4/scratch.h"

namespace spillway::g4 {

// For each instruction, whether the program's own value in a0.2 is needed before it. Few kernels are asked.
using DescriptorLives = absl::FunctionRef<absl::StatusOr<std::vector<bool>>()>;

// `r0_copy` is the GRF that holds the thread header. The header row must be set if a form needs it. With a stack,
// the kernel's own entry code has already prepared that row.
absl::Status ExpandIntrinsics(const ScratchAccess& scratch, int r0_copy, DescriptorLives descriptor_lives,
                              visa::Kernel& kernel);

}  // namespace spillway::g4
