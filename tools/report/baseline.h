// IGC's figures for each kernel and device as they once were, and whether a build has got worse since.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "tools/report/kernel_report.h"

namespace spillway::tools {

// One JSON object to a line. Every kernel has to have IGC's result.
std::string BaselineText(std::span<const KernelReport> reports);

// kResourceExhausted lists what is worse. Without `is_whole`, kernels of the baseline may be missing.
absl::Status CheckBaseline(const std::string& path, std::span<const KernelReport> reports, bool is_whole);

}  // namespace spillway::tools
