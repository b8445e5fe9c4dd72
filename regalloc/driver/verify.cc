#include "regalloc/driver/verify.h"

#include "visa/ir/order.h"
#include "visa/sim/compare.h"
#include "visa/support/status.h"

namespace spillway::regalloc {

absl::Status Verify(const visa::Kernel& input, const visa::Kernel& output, const Claims& claims) {
  const int area_bytes = std::max(0, claims.scratch_bytes - output.private_bytes);
  visa::SimOptions simulation{.spill_offset_bytes = output.private_bytes, .scratch_bytes = area_bytes};
  // Only the last stage has the code that makes it safe to run blocks that no channel enters.
  const bool lowered = claims.stage == Stage::kAssembly;
  simulation.fused_eus = lowered && input.target->intel().fused_eus;
  absl::Status run = visa::CompareRuns(input, output, simulation);
  const CheckResult proof = Check(input, output, {claims.budget, output.private_bytes, area_bytes, lowered});
  if (proof.verdict == Verdict::kProved) return run;
  return WrongResult(run.message(), run.ok() ? "" : "\n", proof.reason);
}

absl::Status Verify(const visa::Kernel& input, const Allocation& allocation, const Options& options) {
  return Verify(input, allocation.kernel, {options.stage, options.budget, allocation.scratch_bytes});
}

CheckResult Judge(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options) {
  CheckResult proof = Check(input, output, options);
  if (proof.verdict == Verdict::kWrong) return proof;
  // The simulator compares messages in their order.
  if (const std::vector<int> order = OrderBetween(input, output); !order.empty()) {
    visa::Kernel reordered = InOrder(input, order);
    reordered.order = output.order;
    return Judge(reordered, output, options);
  }
  const bool proved = proof.verdict == Verdict::kProved;
  const visa::SimOptions simulation{.spill_offset_bytes = options.spill_offset_bytes,
                                    .scratch_bytes = options.scratch_bytes};
  absl::Status run = visa::CompareRuns(input, output, simulation);
  if (run.ok() && !proved) {
    const Suspicion& suspicion = proof.suspicion;
    run = visa::CompareFocusedRuns(
        input, output, {suspicion.block, suspicion.causes, suspicion.pairs, suspicion.has_origins}, simulation);
  }
  if (run.ok()) return proof;
  return {Verdict::kWrong, Concat(run.message(), proved ? "" : "\nThe proof fails at ", proof.reason)};
}

}  // namespace spillway::regalloc
