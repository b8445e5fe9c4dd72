// Looks for inputs on which the new kernel's spill code runs, and compares the two kernels on them.
#pragma once

#include "absl/status/statusor.h"
#include "tools/emulate/compare.h"
#include "tools/emulate/kernel.h"

namespace spillway::tools::emulate {

// All of CompareKernels but the loading.
absl::StatusOr<Comparison> CompareLoaded(Kernel before, Kernel after, const CompareOptions& options);

}  // namespace spillway::tools::emulate
