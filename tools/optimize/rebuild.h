// Builds a zebin again from the SPIR-V and the options that it embeds, to learn the vISA of its kernels.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "tools/igc/zebin.h"
#include "tools/optimize/shipped.h"
#include "tools/optimize/stock_driver.h"

namespace spillway::tools {

// By name. A failure is the reason to leave that kernel.
using ShippedKernels = std::map<std::string, absl::StatusOr<ShippedKernel>>;

// kUnavailable means that the driver is broken. Any other failure is the reason to leave the whole binary:
// kUnimplemented if the driver does not know the device.
absl::StatusOr<ShippedKernels> RebuildZebin(const Zebin& zebin, const StockDriver& driver);

}  // namespace spillway::tools
