// Limits on IGC's own figures, which make `explain` fail in a user's CI.
#pragma once

#include <optional>

#include "tools/cli/command.h"
#include "tools/report/kernel_report.h"

namespace spillway::tools {

class Gate {
 public:
  void Declare(Arguments& arguments);
  // A kernel for which IGC's figure is not known is bad input, so that it cannot pass unseen.
  absl::Status Check(const KernelReport& report) const;

 private:
  std::optional<double> spill_bytes_;
  std::optional<double> private_bytes_;
  std::optional<double> loop_rows_;
};

}  // namespace spillway::tools
