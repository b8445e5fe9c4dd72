// Checks an allocation by proof and by simulation.
#pragma once

#include "absl/status/status.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"

namespace spillway::regalloc {

// What an allocation was asked for, and what it says that it uses.
struct Claims {
  Stage stage = Stage::kG4;
  int budget = 0;
  int scratch_bytes = 0;
};

// A result that cannot be proved counts as wrong.
absl::Status Verify(const visa::Kernel& input, const visa::Kernel& output, const Claims& claims);
// `options` are those that made the allocation.
absl::Status Verify(const visa::Kernel& input, const Allocation& allocation, const Options& options);

// For the output of any allocator. Where the proof fails, runs are steered there, and a difference makes it wrong.
CheckResult Judge(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options);

}  // namespace spillway::regalloc
