#include "regalloc/driver/grf_modes.h"

#include <algorithm>

#include "visa/ir/abi.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::regalloc {

std::vector<int> GrfCountsOf(const visa::Kernel& kernel) {
  std::vector<int> counts = kernel.target->FileOf(visa::File::kGrf).registers;
  if (!kernel.options.efficient_64b && kernel.grf_count <= visa::kGrfsWithoutSendg)
    std::erase_if(counts, [](int count) { return count > visa::kGrfsWithoutSendg; });
  std::ranges::sort(counts);
  return counts;
}

absl::StatusOr<visa::Kernel> WithGrfCount(const visa::Kernel& kernel, int grf_count) {
  if (!kernel.target->ModeOf(grf_count))
    return BadInput(kernel.target->name(), " has no mode with ", grf_count, " GRFs");
  visa::Kernel changed = kernel;
  changed.grf_count = grf_count;
  for (visa::Variable& variable : changed.variables) {
    // These two are in the frame register, wherever that is.
    if (variable.builtin == visa::Builtin::kFp || variable.builtin == visa::Builtin::kSp)
      variable.location += (visa::Abi(changed).frame_register - visa::Abi(kernel).frame_register) * kernel.grf_bytes();
  }
  SPILLWAY_RETURN_IF_ERROR(Validate(changed));
  return changed;
}

absl::StatusOr<Allocation> AllocateInSmallestMode(Allocator& allocator, const visa::Kernel& input,
                                                  const Options& options, double threshold_rows, visa::Kernel& chosen) {
  if (input.IsFunction() || input.HasStackCalls()) {
    return BadInput(
        input.path,
        ": a kernel and the functions that it calls must share one register mode, so it cannot be chosen for each");
  }
  const std::vector<int> counts = GrfCountsOf(input);
  absl::StatusOr<Allocation> result;
  for (const int count : counts) {
    absl::StatusOr<visa::Kernel> kernel = WithGrfCount(input, count);
    Options attempt = options;
    if (count != counts.back())
      attempt.give_up_above_rows = std::min(threshold_rows, options.give_up_above_rows.value_or(threshold_rows));
    attempt.budget = std::min(options.budget, count);
    result = kernel.ok() ? allocator.Allocate(*kernel, attempt) : kernel.status();
    if (!result.ok()) continue;
    chosen = *std::move(kernel);
    break;
  }
  return result;
}

}  // namespace spillway::regalloc
