#include "regalloc/driver/settings.h"

#include "visa/ir/abi.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// These two return the cause of a refusal, or an empty string.
std::string WhatMachineLacks(const visa::Kernel& kernel) {
  const visa::FinalizerOptions& options = kernel.options;
  const visa::Target& target = *kernel.target;
  if (options.efficient_64b && !target.intel().has_sendg) return "sendg, which -enableEfficient64b needs";
  if (options.kernel_arguments && !target.intel().has_kernel_arguments) return "mode for -enableKernelArguments";
  if (options.total_grfs != 0 && !target.ModeOf(options.total_grfs))
    return Concat("mode for -TotalGRFNum ", options.total_grfs);
  if (kernel.needs_lsc_spills() && !target.Has(visa::Message::kLsc))
    return "LSC messages, which -lscNonStackSpill and SepSpillPvtSS need";
  return {};
}

std::string ConflictInSettings(const visa::Kernel& kernel) {
  const visa::FinalizerOptions& options = kernel.options;
  const bool has_stack = kernel.IsFunction() || kernel.HasStackCalls();
  if (!options.refusal.empty()) return options.refusal;
  if (kernel.grf_count > visa::kGrfsWithoutSendg && !options.efficient_64b)
    return Concat("a mode of more than ", visa::kGrfsWithoutSendg, " GRFs needs -enableEfficient64b");
  if (kernel.attributes.separate_spill_surface && (has_stack || options.efficient_64b))
    return "SepSpillPvtSS is not supported with stack calls or with -enableEfficient64b";
  const RegisterSet reserved = GrfsReservedByOptions(kernel);
  if (reserved.Count() != options.reserved_grfs || reserved.Test(1))
    return Concat("-reservedGRFNum ", options.reserved_grfs, " is too many for ", kernel.grf_count, " GRFs");
  if (has_stack && options.last_caller_save >= visa::Abi(kernel).first_reserved)
    return Concat("-lastCallerSavedGRF ", options.last_caller_save, " reaches into the GRFs that the ABI keeps");
  return {};
}

}  // namespace

absl::Status CheckSettings(const visa::Kernel& kernel) {
  if (const std::string lack = WhatMachineLacks(kernel); !lack.empty())
    return BadInput(kernel.path, ": ", kernel.target->name(), " has no ", lack);
  const std::string conflict = ConflictInSettings(kernel);
  return conflict.empty() ? absl::OkStatus() : BadInput(kernel.path, ": ", conflict);
}

}  // namespace spillway::regalloc
