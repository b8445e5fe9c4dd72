// The programs that compute what a kernel does, and that may need fewer registers than its vISA as it is.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "tools/optimize/candidates.h"
#include "tools/rewrite/program.h"

namespace spillway::tools {

struct Version {
  rewrite::Program program;
  Origin origin;
};

// For the attempt that shipped, and then for the other: as it is, reordered, and reordered with its chains repeated.
// Those that would be the same as an earlier one are left out.
absl::StatusOr<std::vector<Version>> VersionsOf(const ShippedKernel& kernel, const SearchOptions& options);

}  // namespace spillway::tools
