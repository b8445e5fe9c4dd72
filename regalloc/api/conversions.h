// Between the public options and results, and the driver's.
#pragma once

#include "regalloc/api/access.h"
#include "regalloc/driver/allocation.h"
#include "regalloc/driver/options.h"
#include "visa/text/reader.h"

namespace spillway::api {

visa::ReadOptions ToReadOptions(const ParseOptions& options);

// Fails for a value that does not exist, and for a variable of another kernel.
absl::StatusOr<regalloc::AllocOptions> ToDriverOptions(const Kernel& kernel, const Options& options);

Result ToResult(const Kernel& input, const regalloc::AllocOptions& options, regalloc::Allocation allocation);

}  // namespace spillway::api
