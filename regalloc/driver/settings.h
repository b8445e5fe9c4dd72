// Whether allocation can honour a kernel's finalizer options and attributes on its machine.
#pragma once

#include "absl/status/status.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

absl::Status CheckSettings(const visa::Kernel& kernel);

}  // namespace spillway::regalloc
