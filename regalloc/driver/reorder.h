// Puts a kernel's instructions in the order that the core chooses.
#pragma once

#include "regalloc/driver/allocate.h"

namespace spillway::regalloc {

// The order is always proved. The kernel stays as it is unless its allocation then takes fewer cycles.
absl::StatusOr<visa::Kernel> Reordered(Allocator& allocator, const visa::Kernel& input, const Options& options);

}  // namespace spillway::regalloc
