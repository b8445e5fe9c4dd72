// The last step of every way to make a kernel.
#pragma once

#include "absl/status/status.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Derives what the author may leave out (the SIMD size, block tags, an entry block that no branch targets, reserved
// space), and validates the kernel.
absl::Status FinishKernel(Kernel& kernel);

}  // namespace spillway::visa
