#include "regalloc/api/conversions.h"

#include <algorithm>

#include "visa/support/status.h"

namespace spillway::api {
namespace {

static_assert(Twins(Tier::kLinear, regalloc::Tier::kLinear));
static_assert(Twins(Stage::kAssembly, regalloc::Stage::kAssembly));

absl::Status CheckPublicOptions(const Kernel& given, const Options& options) {
  const visa::Kernel& kernel = Access::Of(given);
  if (options.tier > Tier::kLinear || options.stage > Stage::kAssembly || options.message > SpillMessage::kLsc ||
      options.log_level > LogLevel::kDecisions)
    return BadInput(kernel.path, ": the options name a tier, stage, message or log level that does not exist");
  for (const std::optional<double>& rows : {options.auto_grf_threshold, options.give_up_above_rows}) {
    if (rows && !(*rows >= 0)) return BadInput(kernel.path, ": a threshold must be 0 rows or more");
  }
  const auto known = [&](Variable variable) { return Has(given, variable); };
  if (!std::ranges::all_of(options.force_spill, known) || !std::ranges::all_of(options.forbid_spill, known) ||
      !std::ranges::all_of(options.pins, known, &Pin::variable)) {
    return BadInput(kernel.path, ": the options name a variable that the kernel does not have");
  }
  return absl::OkStatus();
}

Statistics ToStatistics(const regalloc::AllocStats& stats) {
  return {.peak_pressure_grfs = stats.peak_pressure_grfs,
          .available_grfs = stats.available_grfs,
          .used_grfs = stats.used_grfs,
          .spills = stats.traffic.spills,
          .fills = stats.traffic.fills,
          .weighted_rows = stats.traffic.weighted_rows,
          .weighted_messages = stats.traffic.weighted_messages,
          .moves = stats.moves,
          .rematerializations = stats.rematerializations,
          .flag_and_address_spills = stats.flag_and_address_spills,
          .removed_instructions = stats.removed_instructions};
}

}  // namespace

visa::ReadOptions ToReadOptions(const ParseOptions& options) {
  visa::ReadOptions read;
  read.path = options.path;
  read.platform = options.platform;
  read.target = options.target ? Access::Of(*options.target) : nullptr;
  read.grf_count = options.grf_count;
  read.finalizer_options = options.finalizer_options;
  return read;
}

absl::StatusOr<regalloc::AllocOptions> ToDriverOptions(const Kernel& kernel, const Options& options) {
  SPILLWAY_RETURN_IF_ERROR(CheckPublicOptions(kernel, options));
  regalloc::AllocOptions driver;
  driver.tier = static_cast<regalloc::Tier>(options.tier);
  driver.stage = static_cast<regalloc::Stage>(options.stage);
  driver.budget = options.budget;
  driver.reserved_grfs = options.reserved_grfs;
  driver.force_spill_all = options.force_spill_all;
  for (const Variable variable : options.force_spill) driver.force_spill.emplace_back(variable.id);
  if (options.message) driver.message = static_cast<visa::Message>(*options.message);
  driver.spill_offset_bytes = options.spill_offset_bytes;
  driver.skip_leaf_frame_descriptor = options.skip_leaf_descriptor;
  driver.give_up_above_rows = options.give_up_above_rows;
  driver.want_insight = options.record_locations;
  if (options.logger) driver.logger = [logger = options.logger](LogLevel, std::string_view line) { logger(line); };
  driver.log_level = options.log_level;
  driver.spill_sizes = options.spill_sizes;
  return driver;
}

Result ToResult(const Kernel& input, const regalloc::AllocOptions& options, regalloc::Allocation allocation) {
  std::vector<regalloc::Location>& locations = allocation.insight.locations;
  std::ranges::stable_sort(locations, {}, [](const regalloc::Location& each) { return each.span.variable; });
  regalloc::OutputIndex index = locations.empty() ? regalloc::OutputIndex() : regalloc::OutputIndex(allocation.kernel);
  const regalloc::AllocStats& stats = allocation.stats;
  return Access::Make<Result>(input, Access::Derive(input, std::move(allocation.kernel)),
                              static_cast<Stage>(options.stage), options.budget, ToStatistics(stats),
                              stats.scratch_bytes, stats.frame_bytes, std::move(locations), std::move(index),
                              allocation.reserved_grfs, allocation.header_grf, std::move(allocation.moved_bytes));
}

}  // namespace spillway::api
