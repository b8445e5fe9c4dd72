#include "tools/report/sweep.h"

#include "regalloc/driver/grf_modes.h"
#include "tools/report/explain.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_text.h"
#include "tools/report/table.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// By bisection. The kernel must fit with its whole file.
int SmallestBudget(const visa::Kernel& kernel, regalloc::Allocator& allocator) {
  int spills = 0;
  int fits = kernel.grf_count;
  while (fits - spills > 1) {
    const int budget = (spills + fits) / 2;
    (allocator.Allocate(kernel, {.budget = budget, .give_up_above_rows = 0}).ok() ? fits : spills) = budget;
  }
  return fits;
}

}  // namespace

absl::StatusOr<Sweep> SweepModes(const visa::Kernel& kernel) {
  regalloc::Allocator allocator;
  Sweep sweep;
  for (const int count : regalloc::GrfCountsOf(kernel)) {
    const absl::StatusOr<visa::Kernel> resized = regalloc::WithGrfCount(kernel, count);
    const absl::StatusOr<regalloc::Allocation> result =
        resized.ok() ? allocator.Allocate(*resized, {}) : resized.status();
    sweep.modes.push_back({count, ThreadsPerEu(*kernel.target, count),
                           result.ok() ? result->stats : absl::StatusOr<regalloc::AllocStats>(result.status())});
    if (result.ok() && result->stats.traffic.weighted_rows == 0 && !sweep.smallest_budget) {
      sweep.smallest_budget = SmallestBudget(*resized, allocator);
    }
  }
  if (std::ranges::any_of(sweep.modes, [](const SweptMode& mode) { return mode.stats.ok(); })) return sweep;
  return sweep.modes.back().stats.status();
}

std::string SweepText(const Subject& subject, const Sweep& sweep) {
  TextTable table("rrrrrrr");
  table.AddRow({"GRFs", "threads/EU", "peak/available", "spills", "fills", "traffic rows", "scratch bytes"});
  for (const SweptMode& mode : sweep.modes) {
    if (!mode.stats.ok()) {
      table.AddRow({Concat(mode.grf_count), Concat(mode.threads_per_eu), "does not fit"});
      continue;
    }
    const regalloc::AllocStats& stats = *mode.stats;
    table.AddRow({Concat(mode.grf_count), Concat(mode.threads_per_eu),
                  Concat(stats.peak_pressure_grfs, "/", stats.available_grfs), WholeNumber(stats.traffic.spills),
                  WholeNumber(stats.traffic.fills), WholeNumber(stats.traffic.weighted_rows),
                  WholeNumber(stats.scratch_bytes)});
  }
  const visa::Kernel& kernel = subject.kernel;
  const bool has_stack = kernel.IsFunction() || kernel.HasStackCalls();
  return Concat(WithoutControls(subject.name), ": ", kernel.target->name(),
                subject.platform_assumed ? kAssumedNote : "", ", SIMD", kernel.simd_size, ".",
                kernel.from_visa ? kEstimateNote : "", "\n", table.Render(),
                sweep.smallest_budget
                    ? Concat("The smallest budget with no spill is ", Counted(*sweep.smallest_budget, "GRF"), ".\n")
                : has_stack ? "Every mode has traffic, which includes what stack calls save and restore.\n"
                            : "Every mode spills.\n");
}

std::string SweepJson(const Subject& subject, const Sweep& sweep) {
  using Json = nlohmann::ordered_json;
  Json modes = Json::array();
  for (const SweptMode& mode : sweep.modes) {
    Json json = {{"mode_grfs", mode.grf_count}, {"threads_per_eu", mode.threads_per_eu}};
    json["error"] = mode.stats.ok() ? Json() : Json(std::string(mode.stats.status().message()));
    if (mode.stats.ok()) {
      json["peak_pressure_grfs"] = mode.stats->peak_pressure_grfs;
      json["available_grfs"] = mode.stats->available_grfs;
      json["spill_messages"] = mode.stats->traffic.spills;
      json["fill_messages"] = mode.stats->traffic.fills;
      json["weighted_traffic_rows"] = mode.stats->traffic.weighted_rows;
      json["scratch_bytes_per_thread"] = mode.stats->scratch_bytes;
    }
    modes.push_back(std::move(json));
  }
  return JsonLine({{"name", subject.name},
                   {"kernel", subject.kernel.name},
                   {"platform", subject.kernel.target->name()},
                   {"platform_assumed", subject.platform_assumed},
                   {"estimate", subject.kernel.from_visa},
                   {"modes", std::move(modes)},
                   {"smallest_budget_grfs", sweep.smallest_budget ? Json(*sweep.smallest_budget) : Json()}});
}

}  // namespace spillway::tools
