#include "tools/igc/estimates.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "absl/strings/numbers.h"
#include "tools/cli/files.h"
#include "tools/igc/attempts.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// IGC prints one for each attempt that it finishes.
std::map<std::string, std::vector<int64_t>> PrintedEstimates(std::string_view output) {
  constexpr std::string_view kHeading = "Estimated Kernel Cost Metrics for reference only: kernel ";
  constexpr std::string_view kTotal = "Total Cycles = ";
  std::map<std::string, std::vector<int64_t>> estimates;
  std::string kernel;
  for (std::string_view line : Split(output, "\n")) {
    line = Trim(line);
    if (line.starts_with(kHeading)) kernel = line.substr(kHeading.size());
    if (int64_t cycles = 0; line.starts_with(kTotal) && absl::SimpleAtoi(ToAbsl(line.substr(kTotal.size())), &cycles))
      estimates[std::exchange(kernel, "")].push_back(cycles);
  }
  return estimates;
}

auto OrderOf(const FinishedAttempt& attempt) {
  const DumpName& name = attempt.listing;
  std::error_code ignored;
  return std::tuple(name.attempt, std::filesystem::last_write_time(name.WithEnding(name.ending), ignored),
                    -name.simd_width);
}

}  // namespace

absl::StatusOr<std::map<std::string, std::vector<FinishedAttempt>>> FindEstimates(const std::string& folder,
                                                                                  std::string_view output) {
  constexpr std::string_view kNameLine = "//.kernel ";
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<DumpName> names, FindDumps(folder));
  std::map<std::string, std::vector<FinishedAttempt>> kernels;
  for (const DumpName& name : names) {
    if (!name.is_listing() || name.function) continue;
    const std::string text = ReadFile(name.WithEnding(name.ending)).value_or("");
    if (text.starts_with(kNameLine))
      kernels[text.substr(kNameLine.size(), text.find('\n') - kNameLine.size())].push_back({name});
  }
  std::map<std::string, std::vector<int64_t>> printed = PrintedEstimates(output);
  for (auto& [kernel, attempts] : kernels) {
    std::ranges::sort(attempts, {}, OrderOf);
    const std::vector<int64_t>& cycles = printed[kernel];
    for (size_t i = 0; i < attempts.size() && cycles.size() == attempts.size(); ++i) attempts[i].cycles = cycles[i];
  }
  return kernels;
}

}  // namespace spillway::tools
