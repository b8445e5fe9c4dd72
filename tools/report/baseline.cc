#include "tools/report/baseline.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "tools/cli/files.h"
#include "tools/report/explanation_json.h"
#include "tools/report/gate.h"
#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr int kBaselineVersion = 1;

struct Figures {
  int spill_bytes = 0;
  int private_bytes = 0;
  int grfs = 0;
  int simd_width = 0;
  std::optional<double> loop_rows;
  std::optional<bool> retried;  // a binary does not say

  auto operator<=>(const Figures&) const = default;
};

// By kernel and device. Several programs may have a kernel of one name, and those pair up from the best to the worst.
using Baseline = std::map<std::pair<std::string, std::string>, std::vector<Figures>>;

Baseline BaselineOf(std::span<const KernelReport> reports) {
  Baseline baseline;
  for (const KernelReport& report : reports) {
    if (!report.igc) continue;
    const IgcFacts& igc = *report.igc;
    const std::string& device = report.subject->device;
    Figures figures{SpillBytesInUse(igc), igc.header().private_bytes, igc.kernel().grf_count, igc.kernel().simd_size};
    if (igc.knows_traffic()) figures.loop_rows = igc.loop_traffic_rows();
    if (!igc.build->is_binary) figures.retried = igc.build->retried();
    baseline[{igc.kernel().name, device.empty() ? igc.header().platform : device}].push_back(figures);
  }
  for (auto& [key, all] : baseline) std::ranges::sort(all, std::less());
  return baseline;
}

absl::StatusOr<Baseline> ReadBaseline(const std::string& path) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  Baseline baseline;
  try {
    for (const std::string_view line : Split(text, "\r\n")) {
      const nlohmann::json json = nlohmann::json::parse(line);
      if (json.at("version") != kBaselineVersion) return BadInput(path, ": this baseline is of another version");
      Figures figures{json.at("spill_bytes"), json.at("private_bytes"), json.at("mode_grfs"), json.at("simd_channels")};
      if (!json.at("loop_traffic_rows").is_null()) figures.loop_rows = json["loop_traffic_rows"].get<double>();
      if (!json.at("retried").is_null()) figures.retried = json["retried"].get<bool>();
      baseline[{json.at("kernel"), json.at("device")}].push_back(figures);
    }
  } catch (const nlohmann::json::exception& error) {
    return BadInput(path, ": this is not what --save-baseline writes: ", error.what());
  }
  if (baseline.empty()) return BadInput(path, ": this baseline has no kernel");
  for (auto& [key, all] : baseline) std::ranges::sort(all, std::less());
  return baseline;
}

std::vector<std::string> WhatIsWorse(const Figures& before, const Figures& now) {
  std::vector<std::string> worse;
  const auto check = [&](double was, double is, std::string_view what) {
    if (is > was) worse.push_back(Concat(WholeNumber(is), " ", what, " in place of ", WholeNumber(was)));
  };
  check(before.spill_bytes, now.spill_bytes, "bytes of spills");
  check(before.private_bytes, now.private_bytes, "bytes of private memory");
  if (before.loop_rows && now.loop_rows) check(*before.loop_rows, *now.loop_rows, "rows of traffic in loops");
  check(before.grfs, now.grfs, "GRFs");
  if (now.simd_width < before.simd_width)
    worse.push_back(Concat("SIMD", now.simd_width, " in place of SIMD", before.simd_width));
  if (before.retried == false && now.retried == true) worse.emplace_back("a new retry");
  return worse;
}

// A new kernel has no past, and only must not spill.
Figures AllowedToNew(Figures now) {
  now.spill_bytes = 0;
  return now;
}

}  // namespace

std::string BaselineText(std::span<const KernelReport> reports) {
  using Json = nlohmann::ordered_json;
  std::string text;
  for (const auto& [key, all] : BaselineOf(reports)) {
    for (const Figures& each : all) {
      text += JsonLine({{"version", kBaselineVersion},
                        {"kernel", key.first},
                        {"device", key.second},
                        {"simd_channels", each.simd_width},
                        {"mode_grfs", each.grfs},
                        {"spill_bytes", each.spill_bytes},
                        {"private_bytes", each.private_bytes},
                        {"loop_traffic_rows", each.loop_rows ? Json(*each.loop_rows) : Json()},
                        {"retried", each.retried ? Json(*each.retried) : Json()}});
    }
  }
  return text;
}

absl::Status CheckBaseline(const std::string& path, std::span<const KernelReport> reports, bool is_whole) {
  SPILLWAY_ASSIGN_OR_RETURN(Baseline before, ReadBaseline(path));
  Baseline now = BaselineOf(reports);
  for (const auto& [key, all] : before) now.try_emplace(key);
  std::vector<std::string> failures;
  std::vector<std::string> unknown;
  for (const auto& [key, all] : now) {
    const std::string name = Concat(KernelText(key.first), " on ", WithoutControls(key.second), ": ");
    const std::vector<Figures>& old = before[key];
    if (is_whole && all.size() < old.size())
      failures.push_back(name + "the baseline has this kernel, and it is missing");
    for (size_t i = 0; i < all.size(); ++i) {
      const Figures was = i < old.size() ? old[i] : AllowedToNew(all[i]);
      if (const std::vector<std::string> worse = WhatIsWorse(was, all[i]); !worse.empty())
        failures.push_back(Concat(
            name, i < old.size() ? "worse than the baseline: " : "not in the baseline: ", absl::StrJoin(worse, "; ")));
      if ((was.retried == false && !all[i].retried) || (was.loop_rows && !all[i].loop_rows))
        unknown.push_back(name + "the baseline has figures that a binary does not show: give the same kind of input");
    }
  }
  if (!failures.empty()) return DoesNotFit(absl::StrJoin(failures, "\n"));
  return unknown.empty() ? absl::OkStatus() : BadInput(absl::StrJoin(unknown, "\n"));
}

}  // namespace spillway::tools
