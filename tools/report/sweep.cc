#include "tools/report/sweep.h"

#include "regalloc/driver/grf_modes.h"
#include "tools/opencl/ocloc.h"
#include "tools/report/advice.h"
#include "tools/report/explanation_json.h"
#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

absl::StatusOr<SweptFigures> FiguresOf(const absl::StatusOr<regalloc::Allocation>& result) {
  if (!result.ok()) return result.status();
  return SweptFigures{result->stats, result->scratch_bytes};
}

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

std::string IgcPart(const Subject& subject, const Sweep& sweep) {
  if (std::ranges::none_of(sweep.modes, [](const SweptMode& mode) { return mode.igc.has_value(); })) return "";
  TextTable table = IgcTable();
  AddIgcRows(sweep, "", table);
  return Concat("What IGC does\n", table.Render(), WidthsNote(subject, sweep),
                "\nFor comparison, Spillway's allocation of the same vISA\n");
}

std::string OurTable(const Subject& subject, const Sweep& sweep) {
  TextTable table("rrrrrrrr");
  table.AddRow({"GRFs", "threads/EU", "SIMD", "peak/available", "spills", "fills", "traffic rows", "scratch bytes"});
  for (const SweptMode* row : RowsOf(sweep)) {
    const int width = (row->build != nullptr ? *row->build : subject).kernel.simd_size;
    if (!row->stats.ok()) {
      table.AddRow({Concat(row->grf_count), Concat(row->threads_per_eu), Concat(width), "does not fit"});
      continue;
    }
    const SweptFigures& stats = *row->stats;
    table.AddRow({Concat(row->grf_count), Concat(row->threads_per_eu), Concat(width),
                  Concat(stats.peak_pressure_grfs, "/", stats.available_grfs), WholeNumber(stats.spills),
                  WholeNumber(stats.fills), WholeNumber(stats.weighted_rows), WholeNumber(stats.scratch_bytes)});
  }
  return table.Render();
}

nlohmann::ordered_json ModesJson(const Subject& subject, const std::vector<SweptMode>& swept) {
  using Json = nlohmann::ordered_json;
  Json modes = Json::array();
  for (const SweptMode& mode : swept) {
    const Subject& build = mode.build != nullptr ? *mode.build : subject;
    Json json = {{"mode_grfs", mode.grf_count},
                 {"threads_per_eu", mode.threads_per_eu},
                 {"simd_channels", build.kernel.simd_size}};
    json["error"] = mode.stats.ok() ? Json() : Json(std::string(mode.stats.status().message()));
    if (mode.stats.ok()) {
      json["peak_pressure_grfs"] = mode.stats->peak_pressure_grfs;
      json["available_grfs"] = mode.stats->available_grfs;
      json["spill_messages"] = mode.stats->spills;
      json["fill_messages"] = mode.stats->fills;
      json["weighted_traffic_rows"] = mode.stats->weighted_rows;
      json["scratch_bytes_per_thread"] = mode.stats->scratch_bytes;
    }
    json["not_built"] = mode.igc || mode.not_built.empty() ? Json() : Json(mode.not_built);
    AddIgcJson(build, mode.igc, json);
    if (!mode.igc) json["igc_private_bytes"] = nullptr;
    modes.push_back(std::move(json));
  }
  return modes;
}

}  // namespace

std::vector<const SweptMode*> RowsOf(const Sweep& sweep) {
  std::vector<const SweptMode*> rows;
  for (const SweptMode& mode : sweep.modes) {
    rows.push_back(&mode);
    for (const SweptMode& other : sweep.widths) {
      if (other.grf_count == mode.grf_count) rows.push_back(&other);
    }
  }
  return rows;
}

bool RequiresWidth(const Subject& subject) {
  return subject.igc && subject.igc->metadata && subject.igc->metadata->requires_width;
}

void NoteNotBuilt(int grf_count, const absl::Status& failure, Sweep& sweep) {
  const auto mode = std::ranges::find(sweep.modes, grf_count, &SweptMode::grf_count);
  if (mode != sweep.modes.end() && mode->not_built.empty()) mode->not_built = CauseOf(failure);
}

TextTable IgcTable() {
  TextTable table("rrrrrrrrrll");
  table.AddRow({"GRFs", "threads/EU", "SIMD", "spill bytes", "private bytes", "traffic rows", "in loops", "cycles",
                "largest group", "build options"});
  return table;
}

void AddIgcRows(const Sweep& sweep, std::string_view tile, TextTable& table) {
  const auto if_known = [](int64_t figure) { return figure == 0 ? "" : WholeNumber(static_cast<double>(figure)); };
  for (const SweptMode* row : RowsOf(sweep)) {
    if (!row->igc) {
      table.AddRow({Concat(row->grf_count), Concat(row->threads_per_eu), "", "", "", "", "", "", "", std::string(tile),
                    Concat("not built", row->not_built.empty() ? "" : ": ", row->not_built)});
      continue;
    }
    const IgcFacts& igc = *row->igc;
    const std::string warning = WorkGroupWarning(*igc.build);
    table.AddRow({Concat(row->grf_count), Concat(row->threads_per_eu), Concat(igc.kernel().simd_size),
                  WholeNumber(SpillBytesInUse(igc)), WholeNumber(igc.header().private_bytes),
                  WholeNumber(igc.code.traffic_rows), WholeNumber(igc.loop_traffic_rows()),
                  if_known(igc.has_stack ? 0 : igc.build->cycles), if_known(LargestWorkGroup(*igc.build)),
                  igc.build->build_options,
                  !warning.empty() ? "cannot run: " + warning
                  : igc.has_stack  ? "has a stack: spill bytes are its largest frame"
                                   : ""});
  }
}

std::string WidthsNote(const Subject& subject, const Sweep& sweep) {
  if (!sweep.widths.empty())
    return "IGC_ForceOCLSIMDWidth is a variable of the environment, and may not suit a source that counts on one "
           "width.\n";
  return RequiresWidth(subject)
             ? Concat("The source requires SIMD", subject.kernel.simd_size, ", so no other width is tried.\n")
             : "";
}

absl::StatusOr<Sweep> SweepModes(const visa::Kernel& kernel) {
  regalloc::Allocator allocator;
  Sweep sweep;
  for (const int count : regalloc::GrfCountsOf(kernel)) {
    const absl::StatusOr<visa::Kernel> resized = regalloc::WithGrfCount(kernel, count);
    const absl::StatusOr<regalloc::Allocation> result =
        resized.ok() ? allocator.Allocate(*resized, {}) : resized.status();
    sweep.modes.push_back({count, ThreadsPerEu(*kernel.target, count), FiguresOf(result)});
    if (result.ok() && result->stats.weighted_rows == 0 && !sweep.smallest_budget) {
      sweep.smallest_budget = SmallestBudget(*resized, allocator);
    }
  }
  if (std::ranges::any_of(sweep.modes, [](const SweptMode& mode) { return mode.stats.ok(); })) return sweep;
  return sweep.modes.back().stats.status();
}

absl::Status AddBuild(const Subject& build, Sweep& sweep) {
  const visa::Kernel& kernel = build.kernel;
  const auto mode = std::ranges::find(sweep.modes, kernel.grf_count, &SweptMode::grf_count);
  if (mode == sweep.modes.end() || !build.has_input()) return absl::OkStatus();
  const auto is_same = [&](const SweptMode* row) {
    return row->build != nullptr && row->grf_count == kernel.grf_count &&
           row->build->kernel.simd_size == kernel.simd_size;
  };
  if (std::ranges::any_of(RowsOf(sweep), is_same)) return absl::OkStatus();
  const absl::StatusOr<regalloc::Allocation> result = regalloc::Allocator().Allocate(kernel, {});
  SweptMode row{mode->grf_count, mode->threads_per_eu, FiguresOf(result), &build};
  if (build.igc && build.igc->listing.kernel.grf_count == kernel.grf_count) {
    SPILLWAY_ASSIGN_OR_RETURN(row.igc, FindIgcFacts(build, *build.igc, nullptr));
  }
  (mode->build == nullptr ? *mode : sweep.widths.emplace_back()) = std::move(row);
  return absl::OkStatus();
}

std::string SweepText(const Subject& subject, const Sweep& sweep) {
  const visa::Kernel& kernel = subject.kernel;
  const bool has_stack = kernel.IsFunction() || kernel.HasStackCalls();
  const std::string_view budget =
      subject.igc ? "For the vISA of the first build, Spillway's smallest budget without traffic is "
                  : "The smallest budget with no spill is ";
  return Concat(KernelText(subject.name), ": ", kernel.target->name(), subject.platform_assumed ? kAssumedNote : "",
                ".", kernel.from_visa && !subject.igc ? kEstimateNote : "", DriverText(subject), "\n",
                IgcPart(subject, sweep), OurTable(subject, sweep),
                sweep.smallest_budget ? Concat(budget, Counted(*sweep.smallest_budget, "GRF"), ".\n")
                : has_stack           ? "Every mode has traffic, which includes what stack calls save and restore.\n"
                                      : "Every mode spills.\n");
}

std::string SweepJson(const Subject& subject, const Sweep& sweep, const std::vector<std::string>& defines,
                      const std::vector<int>& largest_in) {
  using Json = nlohmann::ordered_json;
  return JsonLine({{"name", subject.name},
                   {"kernel", subject.kernel.name},
                   {"platform", subject.kernel.target->name()},
                   {"platform_assumed", subject.platform_assumed},
                   {"estimate", subject.kernel.from_visa},
                   {"defines", defines},
                   {"largest_in_modes", largest_in},
                   {"modes", ModesJson(subject, sweep.modes)},
                   {"widths", ModesJson(subject, sweep.widths)},
                   {"smallest_budget_grfs", sweep.smallest_budget ? Json(*sweep.smallest_budget) : Json()}});
}

}  // namespace spillway::tools
