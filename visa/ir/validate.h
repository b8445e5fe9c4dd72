// Checks a kernel once, at the boundary, so that passes can trust it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Every operand is in bounds and has a shape that its instruction allows, and control cannot run off the end.
// BuildFlowGraph checks the rules that need a view of the whole control flow.
absl::Status Validate(const Kernel& kernel);

// `path:line`, the start of any message about an instruction.
std::string Where(const Kernel& kernel, const Instruction& inst);

}  // namespace spillway::visa
