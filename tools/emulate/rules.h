// The rules of the hardware that can be checked without running the code.
#pragma once

#include "absl/status/status.h"
#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// Gives kDataLoss for the first instruction that breaks one. The spills must be marked.
absl::Status CheckRules(const Program& program, Bytes scratch);

}  // namespace spillway::tools::emulate
