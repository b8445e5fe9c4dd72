// The checks that a description passes before anything relies on it.
#pragma once

#include "absl/status/status.h"
#include "visa/target/description.h"
#include "visa/target/target.h"

namespace spillway::visa {

// Names are unique and resolve, and sizes are given for every mode.
absl::Status CheckDescription(const TargetDescription& description);

// The files, spill routes and messages are ones that the G4 allocator can work with.
absl::Status CheckRunsKernels(const Target& target);

}  // namespace spillway::visa
