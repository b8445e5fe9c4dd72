// What `optimize` did with each kernel, and how it says so.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/emulate/compare.h"
#include "tools/optimize/shipped.h"

namespace spillway::tools {

struct KernelOutcome {
  std::string name;
  std::string binary;  // its place in a folder or an archive; empty for a lone zebin
  std::string platform;
  int simd_width = 0;
  int grf_count = 0;
  std::string reason;  // why it was left; empty if it was replaced
  // IGC's estimates, if the binary was built again.
  std::optional<int64_t> cycles_before;
  std::optional<int64_t> cycles_after;
  int spill_bytes_before = 0;
  int spill_bytes_after = 0;
  Comparison comparison;              // of the replacement
  Origin origin;                      // the same
  std::vector<std::string> rejected;  // why each candidate before it failed its checks

  bool replaced() const { return reason.empty(); }
};

// One line each.
std::string OutcomeText(const KernelOutcome& outcome);
std::string OutcomeJson(const KernelOutcome& outcome);

}  // namespace spillway::tools
