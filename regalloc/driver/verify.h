// Checks a result of our own allocator, by proof and by simulation.
#pragma once

#include "absl/status/status.h"
#include "regalloc/driver/allocate.h"

namespace spillway::regalloc {

// `options` are those that made the allocation. A result that cannot be proved counts as wrong.
absl::Status Verify(const visa::Kernel& input, const Allocation& allocation, const AllocOptions& options);

}  // namespace spillway::regalloc
