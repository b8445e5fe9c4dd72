// Between what a client gives and gets, and the IR.
#pragma once

#include "regalloc/api/access.h"
#include "regalloc/driver/allocation.h"
#include "visa/text/reader.h"

namespace spillway::api {

visa::ReadOptions ToReadOptions(const ParseOptions& options);

// Fails for a value that does not exist, and for a variable of another kernel.
absl::Status CheckOptions(const Kernel& kernel, const Options& options);

Result ToResult(const Kernel& input, const Options& options, regalloc::Allocation allocation);

}  // namespace spillway::api
