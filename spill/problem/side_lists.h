// The rules for parallel copies, ties, clobbers and preferences.
#pragma once

#include "absl/status/status.h"
#include "spillway/problem.h"
#include "visa/target/target.h"

namespace spillway::spill {

// The rest of the problem must be valid.
absl::Status ValidateSideLists(const visa::Target& target, const host::Problem& problem);

}  // namespace spillway::spill
