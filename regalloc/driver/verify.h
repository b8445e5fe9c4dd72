// Checks an allocation by proof and by simulation.
#pragma once

#include "absl/status/status.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"

namespace spillway::regalloc {

// `options` are those that made the allocation. A result that cannot be proved counts as wrong.
absl::Status Verify(const visa::Kernel& input, const Allocation& allocation, const AllocOptions& options);

// For the output of any allocator. Where the proof fails, runs are steered there, and a difference makes it wrong.
CheckResult Judge(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options);

}  // namespace spillway::regalloc
