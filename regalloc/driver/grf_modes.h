// Trying a kernel in the other register modes of its platform.
#pragma once

#include <vector>

#include "regalloc/driver/allocate.h"

namespace spillway::regalloc {

// The GRF counts of the kernel's platform, smallest first.
std::vector<int> GrfCountsOf(const visa::Kernel& kernel);

// Fails if the platform has no such mode, or if an input lies outside it.
absl::StatusOr<visa::Kernel> WithGrfCount(const visa::Kernel& kernel, int grf_count);

// Allocates in the smallest mode whose weighted traffic is at most `threshold_rows`, or else in the largest.
// On success `chosen`, which may be the same object, becomes the input in that mode.
absl::StatusOr<Allocation> AllocateInSmallestMode(Allocator& allocator, const visa::Kernel& input,
                                                  const Options& options, double threshold_rows, visa::Kernel& chosen);

}  // namespace spillway::regalloc
