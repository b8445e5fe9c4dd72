// Has the allocator choose the order of a program's statements, before a plan divides its variables.
#pragma once

#include "absl/status/statusor.h"
#include "tools/rewrite/program.h"

namespace spillway::rewrite {

// host::Check has proved the order. Nothing if the allocator keeps the one that the program has.
absl::StatusOr<std::optional<Program>> Reordered(const Program& program, int grf_count);

}  // namespace spillway::rewrite
