// Reads the output of `iga64 -d -Xprint-pc -Xprint-hex-floats`.
#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

// Gives kUnimplemented for the first line that holds anything whose meaning is not known. A line with no address is
// taken to follow the one before by 16 bytes.
absl::StatusOr<Program> ReadProgram(std::string_view text, std::shared_ptr<const visa::Target> target, int grf_count);

}  // namespace spillway::tools::emulate
