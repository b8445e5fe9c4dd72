// IGC's own estimates of cycles, which today's driver prints on request.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cli/dump_name.h"

namespace spillway::tools {

// For IGC_VISAOptions. They do not change the code, but a finalizer of 2022 aborts at them.
inline constexpr std::string_view kEstimateOptions = "-kernelCostInfo -dumpKCI";

struct FinishedAttempt {
  DumpName listing;
  int64_t cycles = 0;  // 0 if the driver gave none
};

// By kernel, in the order in which IGC made them. `output` is what the run that filled the folder printed.
absl::StatusOr<std::map<std::string, std::vector<FinishedAttempt>>> FindEstimates(const std::string& folder,
                                                                                  std::string_view output);

}  // namespace spillway::tools
