// The programs that compute what a kernel does, and that may need fewer registers than its vISA as it is.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "tools/optimize/shipped.h"
#include "tools/optimize/stock_driver.h"
#include "tools/rewrite/program.h"

namespace spillway::tools {

struct Version {
  rewrite::Program program;
  bool is_of_other_attempt = false;
};

// For the attempt that shipped, and then for the other: as it is, reordered, and reordered with its chains repeated.
// Those that would be the same as an earlier one are left out.
absl::StatusOr<std::vector<Version>> VersionsOf(const ShippedKernel& kernel, const StockDriver& driver, int threads);

}  // namespace spillway::tools
