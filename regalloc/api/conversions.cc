#include "regalloc/api/conversions.h"

#include <algorithm>

#include "visa/support/status.h"

namespace spillway::api {

absl::Status CheckOptions(const Kernel& given, const Options& options) {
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

visa::ReadOptions ToReadOptions(const ParseOptions& options) {
  visa::ReadOptions read;
  read.path = options.path;
  read.platform = options.platform;
  read.target = options.target ? Access::Of(*options.target) : nullptr;
  read.grf_count = options.grf_count;
  read.finalizer_options = options.finalizer_options;
  return read;
}

Result ToResult(const Kernel& input, const Options& options, regalloc::Allocation allocation) {
  std::vector<regalloc::Location>& locations = allocation.insight.locations;
  std::ranges::stable_sort(locations, {}, [](const regalloc::Location& each) { return each.span.variable; });
  regalloc::OutputIndex index = locations.empty() ? regalloc::OutputIndex() : regalloc::OutputIndex(allocation.kernel);
  return Access::Make<Result>(input, Access::Derive(input, std::move(allocation.kernel)), options.stage, options.budget,
                              allocation.stats, allocation.scratch_bytes, allocation.frame_bytes, std::move(locations),
                              std::move(index), allocation.reserved_grfs, allocation.header_grf,
                              std::move(allocation.moved_bytes));
}

}  // namespace spillway::api
