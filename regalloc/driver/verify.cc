#include "regalloc/driver/verify.h"

#include "regalloc/check/checker.h"
#include "visa/sim/compare.h"
#include "visa/support/status.h"

namespace spillway::regalloc {

absl::Status Verify(const visa::Kernel& input, const Allocation& allocation, const AllocOptions& options) {
  const visa::Kernel& output = allocation.kernel;
  const int area_bytes = std::max(0, allocation.stats.scratch_bytes - output.private_bytes);
  visa::SimOptions simulation{.spill_offset_bytes = output.private_bytes, .scratch_bytes = area_bytes};
  // Only the last stage has the code that makes it safe to run blocks that no channel enters.
  simulation.fused_eus = options.stage == Stage::kAssembly && input.target->intel().fused_eus;
  absl::Status run = visa::CompareRuns(input, output, simulation);
  const CheckResult proof = Check(input, output, {options.budget, output.private_bytes, area_bytes});
  if (proof.verdict == Verdict::kProved) return run;
  return WrongResult(run.message(), run.ok() ? "" : "\n", proof.reason);
}

}  // namespace spillway::regalloc
