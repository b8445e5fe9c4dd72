// Limits on IGC's own figures, which make `explain` fail in a user's CI.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/command.h"
#include "tools/report/kernel_report.h"

namespace spillway::tools {

class Gate {
 public:
  void Declare(Arguments& arguments);
  bool is_on() const { return spill_bytes_ || private_bytes_ || loop_rows_ || uses_baseline(); }
  std::string baseline_path() const { return baseline_.value_or(""); }
  std::string saved_path() const { return saved_.value_or(""); }

  // Each failure. A kernel whose figures are not known is bad input, so that it cannot pass unseen. Without
  // `is_whole`, the reports are of only some of the kernels.
  std::vector<absl::Status> Check(std::span<const KernelReport> reports, bool is_whole) const;
  // Writes the baseline, if one was asked for.
  absl::Status Save(std::span<const KernelReport> reports) const;

 private:
  bool uses_baseline() const { return baseline_ || saved_; }
  absl::Status Check(const KernelReport& report) const;
  std::string ExcessOf(const IgcFacts& igc) const;
  std::string DoubtAbout(const IgcFacts& igc) const;

  std::optional<double> spill_bytes_;
  std::optional<double> private_bytes_;
  std::optional<double> loop_rows_;
  std::optional<std::string> baseline_;
  std::optional<std::string> saved_;
};

}  // namespace spillway::tools
