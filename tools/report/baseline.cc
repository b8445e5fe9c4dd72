#include "tools/report/baseline.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_join.h"
#include "tools/cli/files.h"
#include "tools/report/explanation_json.h"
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
  std::string name;             // of its report, which in a dump has a hash of the source

  auto operator<=>(const Figures&) const = default;
};

// By kernel and device. Several programs may have a kernel of one name.
using Baseline = std::map<std::pair<std::string, std::string>, std::vector<Figures>>;

Baseline BaselineOf(std::span<const KernelReport> reports) {
  Baseline baseline;
  for (const KernelReport& report : reports) {
    if (!report.igc) continue;
    const IgcFacts& igc = *report.igc;
    const std::string& device = report.subject->device;
    Figures figures{SpillBytesInUse(igc), igc.header().private_bytes, igc.kernel().grf_count, igc.kernel().simd_size};
    figures.name = report.subject->name;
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
      figures.name = json.at("name");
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

struct BaselineFindings {
  std::vector<std::string> failures;
  std::vector<std::string> doubts;

  void Compare(const std::string& label, const Figures& was, const Figures& now, std::string_view failure) {
    if (const std::vector<std::string> worse = WhatIsWorse(was, now); !worse.empty())
      failures.push_back(Concat(label, failure, absl::StrJoin(worse, "; ")));
    if ((was.retried == false && !now.retried) || (was.loop_rows && !now.loop_rows))
      doubts.push_back(label + "the baseline has figures that a binary does not show: give the same kind of input");
  }

  // Those of an unchanged source pair up by name, and the others from the best to the worst.
  void CompareAll(const std::string& label, std::vector<Figures> old, std::vector<Figures> all) {
    constexpr std::string_view kWorse = "worse than the baseline: ";
    std::erase_if(all, [&](const Figures& now) {
      const auto was = std::ranges::find(old, now.name, &Figures::name);
      if (was == old.end()) return false;
      Compare(label, *was, now, kWorse);
      old.erase(was);
      return true;
    });
    for (size_t i = 0; i < all.size(); ++i)
      Compare(label, i < old.size() ? old[i] : AllowedToNew(all[i]), all[i],
              i < old.size() ? kWorse : "not in the baseline: ");
    const auto may_be_worse = [&](const Figures& now) {
      return std::ranges::any_of(old, [&](const Figures& was) { return !WhatIsWorse(was, now).empty(); });
    };
    if (old.size() > 1 && std::ranges::any_of(all, may_be_worse))
      doubts.push_back(label +
                       "several changed programs have this kernel, and cannot be told apart: give each a baseline");
  }
};

}  // namespace

std::string BaselineText(std::span<const KernelReport> reports) {
  using Json = nlohmann::ordered_json;
  std::string text;
  for (const auto& [key, all] : BaselineOf(reports)) {
    for (const Figures& each : all) {
      text += JsonLine({{"version", kBaselineVersion},
                        {"kernel", key.first},
                        {"device", key.second},
                        {"name", each.name},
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
  std::set<std::string> chosen;
  for (const auto& [key, all] : now) chosen.insert(key.first);
  for (const auto& [key, all] : before) {
    if (is_whole || chosen.contains(key.first)) now.try_emplace(key);
  }
  BaselineFindings findings;
  for (const auto& [key, all] : now) {
    const std::string label = Concat(KernelText(key.first), " on ", WithoutControls(key.second), ": ");
    if (all.size() < before[key].size() && (is_whole || all.empty()))
      findings.failures.push_back(label + "the baseline has this kernel, and it is missing");
    findings.CompareAll(label, before[key], all);
  }
  if (!findings.failures.empty()) return DoesNotFit(absl::StrJoin(findings.failures, "\n"));
  return findings.doubts.empty() ? absl::OkStatus() : BadInput(absl::StrJoin(findings.doubts, "\n"));
}

}  // namespace spillway::tools
