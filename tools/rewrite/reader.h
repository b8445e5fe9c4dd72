// Reads the vISA text of one kernel, as the driver dumps it.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "tools/rewrite/program.h"

namespace spillway::rewrite {

// The finalizer's options, from the comment at the end of the text.
std::string_view OptionsOf(std::string_view text);

// A failure says what the kernel has that cannot be rewritten.
absl::StatusOr<Program> ReadProgram(std::string_view text, std::string_view target);

}  // namespace spillway::rewrite
