// The one check of a problem. Every phase after it trusts the problem.
#pragma once

#include "absl/status/status.h"
#include "spillway/problem.h"
#include "visa/target/target.h"

namespace spillway::spill {

// Checks every index, size and setting, and names the instruction, variable, block or edge at fault. What takes the
// flow graph to see, such as recursion or stranded channels, is left to building that.
absl::Status ValidateProblem(const visa::Target& target, const host::Problem& problem);

}  // namespace spillway::spill
