#include "tools/stress/trial.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "regalloc/driver/grf_modes.h"
#include "visa/ir/abi.h"
#include "visa/support/strings.h"

namespace spillway::stress {
namespace {

using visa::Kernel;

bool HasStack(const Kernel& kernel) { return kernel.IsFunction() || kernel.HasStackCalls(); }

// On a varied target, that mode may have fewer flags or address words than the kernel names.
bool FitsLargestMode(const Kernel& kernel) {
  return regalloc::WithGrfCount(kernel, regalloc::GrfCountsOf(kernel).back()).ok();
}

// A few scattered registers, or a run, which is often at the end of the file.
std::vector<int> AnyReservedGrfs(const Kernel& kernel, Random& random) {
  std::vector<int> grfs;
  const int count = random.OneOf({1, 1, 2, 4, 16});
  const bool scattered = count <= 4 && random.Percent(50);
  const int first = random.OneOf({kernel.grf_count - count, random.Below(8), random.Below(kernel.grf_count - count)});
  grfs.reserve(count);
  for (int i = 0; i < count; ++i) grfs.push_back(scattered ? random.Below(kernel.grf_count) : first + i);
  const visa::Abi abi(kernel);
  const auto belongs_to_abi = [&](int grf) {
    const bool in_area = grf >= abi.first_argument && grf < abi.first_argument + abi.argument_rows;
    return in_area || grf == abi.first_callee_save - 1 || grf >= abi.first_reserved;
  };
  if (HasStack(kernel)) std::erase_if(grfs, belongs_to_abi);
  return grfs;
}

// Variables of any file, and aliases.
std::vector<std::string> AnyNamesToSpill(const Kernel& kernel, Random& random) {
  std::vector<std::string> names;
  for (int count = random.OneOf({1, 4, 30}); count > 0 && !kernel.variables.empty(); --count) {
    const visa::VarId id(random.Below(kernel.variables.size()));
    const visa::Variable& root = kernel.variables[kernel.RootOf(id)];
    if (!root.no_spill && visa::IsAllocated(root.file) && root.builtin == visa::Builtin::kNone &&
        !kernel.NameOf(id).empty()) {
      names.emplace_back(kernel.NameOf(id));
    }
  }
  return names;
}

void ChooseScratch(const Kernel& kernel, Random& random, Options& options) {
  const std::vector<visa::Message>& forms = kernel.target->intel().messages;
  const visa::Message form = kernel.needs_lsc_spills() ? visa::Message::kLsc : forms[random.Below(Count(forms))];
  if (random.Percent(40) && !(HasStack(kernel) && form == visa::Message::kHword))
    options.message = static_cast<SpillMessage>(form);
  if (random.Percent(options.message == SpillMessage::kHword ? 10 : 40))
    options.spill_offset_bytes = random.OneOf({1, 4096, 65'000, 130'560, 131'072});
}

}  // namespace

Trial PlanTrial(Kernel kernel, int pressure_grfs, Random& random) {
  Trial trial;
  Options& options = trial.options;
  options.tier = random.Percent(25) ? Tier::kLinear : Tier::kColor;
  options.stage = random.OneOf({Stage::kG4, Stage::kG4, Stage::kIntrinsics, Stage::kAssembly});
  options.force_spill_all = random.Percent(8);
  options.skip_leaf_descriptor = random.Percent(20);
  options.record_locations = random.Percent(10);
  const int near_pressure = std::max(8, pressure_grfs * random.Between(50, 110) / 100);
  options.budget =
      std::min(kernel.grf_count,
               random.OneOf({0, 0, 8, 8, near_pressure, near_pressure, near_pressure, random.Between(16, 128)}));
  if (random.Percent(3)) options.give_up_above_rows = random.OneOf({0, 50, 1000});
  ChooseScratch(kernel, random, options);
  if (!HasStack(kernel) && random.Percent(5) && FitsLargestMode(kernel)) trial.grf_threshold = random.OneOf({0, 100});
  if (!trial.grf_threshold && random.Percent(12)) options.reserved_grfs = AnyReservedGrfs(kernel, random);
  if (!options.force_spill_all && random.Percent(12)) trial.forced_names = AnyNamesToSpill(kernel, random);
  // It takes no random number, which would change what the seeds of known faults make.
  options.reorder = !trial.grf_threshold && pressure_grfs % 2 == 0;
  if (random.Percent(10)) options.spill_sizes = {1, random.OneOf({2, 3, 4, 8})};
  trial.kernel = std::move(kernel);
  return trial;
}

bool Loosen(Trial& trial, bool short_of_grfs) {
  Options& options = trial.options;
  if (short_of_grfs && options.budget != 0) {
    options.budget += 1 + options.budget / 16;
    if (options.budget >= trial.kernel.grf_count) options.budget = 0;
    return true;
  }
  const auto drop = [](auto& value) { return std::exchange(value, {}) != std::remove_cvref_t<decltype(value)>(); };
  if (drop(options.give_up_above_rows) || drop(options.reserved_grfs) || drop(options.spill_offset_bytes) ||
      drop(options.message) || drop(options.force_spill_all) || drop(trial.forced_names) || drop(options.budget)) {
    return true;
  }
  return std::exchange(options.stage, Stage::kG4) == Stage::kAssembly;
}

std::string FlagsOf(const Trial& trial) {
  const Options& options = trial.options;
  const std::array stages = {"intrinsics", "g4", "asm"};
  std::string flags = Concat("--emit ", stages[static_cast<int>(options.stage)]);
  if (trial.legalize) Append(flags, " --legalize");
  if (trial.grf_threshold) Append(flags, " --grf auto --grf-threshold ", *trial.grf_threshold);
  if (options.tier == Tier::kLinear) Append(flags, " --mode linear");
  if (options.budget != 0) Append(flags, " --budget ", options.budget);
  if (!options.reserved_grfs.empty()) Append(flags, " --reserve ", absl::StrJoin(options.reserved_grfs, ","));
  if (options.force_spill_all) Append(flags, " --force-spill all");
  if (!trial.forced_names.empty()) Append(flags, " --force-spill '", absl::StrJoin(trial.forced_names, ","), "'");
  if (options.message) Append(flags, " --message ", NameOf(static_cast<visa::Message>(*options.message)));
  if (options.spill_offset_bytes != 0) Append(flags, " --spill-offset ", options.spill_offset_bytes);
  if (!options.spill_sizes.empty()) Append(flags, " --spill-sizes ", absl::StrJoin(options.spill_sizes, ","));
  if (options.reorder) Append(flags, " --reorder");
  if (options.skip_leaf_descriptor) Append(flags, " --skip-leaf-descriptor");
  if (options.give_up_above_rows) Append(flags, " --max-traffic ", *options.give_up_above_rows);
  if (options.record_locations) Append(flags, " --debug-info /dev/null");
  return flags;
}

}  // namespace spillway::stress
