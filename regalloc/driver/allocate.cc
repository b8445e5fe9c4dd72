#include "regalloc/driver/allocate.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "regalloc/driver/job.h"
#include "regalloc/driver/staging.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// If an instruction has more operands in a small file than that holds, it gets its plain sources from GRFs instead.
absl::StatusOr<host::Answer> Solve(Job& job, const Options& options, g4::Lowered& lowered, host::Allocator& core) {
  const host::Options asked{options.tier == Tier::kLinear,
                            options.record_locations,
                            options.give_up_above_rows,
                            job.log().sink(),
                            options.log_level,
                            options.verify};
  while (true) {
    job.Lower(job.forced(), options.force_spill_all, lowered);
    absl::StatusOr<host::Answer> answer = core.Allocate(job.machine(), lowered.problem, asked);
    if (answer.ok()) return answer;
    const int file = host::CulpritOf(answer.status()).file;
    if (!absl::IsResourceExhausted(answer.status()) ||
        !StageSourcesInGrfs(g4::FileNumbered(job.kernel(), file), job.kernel()))
      return job.Explain(answer.status(), lowered);
  }
}

// One allocation, as a list of phases.
absl::StatusOr<Allocation> AllocateKernel(const visa::Kernel& input, const Options& options, g4::Lowered& lowered,
                                          host::Allocator& core) {
  SPILLWAY_ASSIGN_OR_RETURN(Job job, Job::Start(input, options));
  SPILLWAY_ASSIGN_OR_RETURN(const host::Answer answer, Solve(job, options, lowered, core));
  Insight insight;
  if (options.record_locations) {
    SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, FindLoops(input, job.graph()));
    insight = ReadTrace({input, loops, job.kernel(), lowered, answer, job.layout().scratch, job.layout().tracked});
  }
  job.Apply(answer, lowered, /*with_notes=*/options.stage == Stage::kIntrinsics);
  const host::FileAnswer& grfs = answer.files[g4::NumberOf(input, visa::File::kGrf)];
  SPILLWAY_ASSIGN_OR_RETURN(Allocation allocation,
                            std::move(job).Finish(g4::SetOf(grfs.used), grfs.peak_pressure, core));
  allocation.insight = std::move(insight);
  return allocation;
}

absl::StatusOr<int> MeasureGrfs(const visa::Kernel& input, g4::Lowered& lowered, host::Allocator& core) {
  const Options options;
  SPILLWAY_ASSIGN_OR_RETURN(const Job job, Job::Start(input, options));
  job.Lower({}, false, lowered);
  const absl::StatusOr<host::Analysis> analysis = core.Analyze(job.machine(), lowered.problem, host::Detail::kPressure);
  if (!analysis.ok()) return job.Explain(analysis.status(), lowered);
  return analysis->peak_pressure[g4::NumberOf(input, visa::File::kGrf)];
}

}  // namespace

template <typename Work>
std::invoke_result_t<Work> Allocator::Exclusively(Work work) {
  if (in_use_.exchange(true))
    return absl::FailedPreconditionError(
        "this Allocator is running already; use another for a nested or parallel call");
  const absl::Cleanup release = [this] { in_use_ = false; };
  return work();
}

absl::StatusOr<Allocation> Allocator::Allocate(const visa::Kernel& input, const Options& options) {
  return Exclusively([&] { return AllocateKernel(input, options, lowered_, core_); });
}

absl::StatusOr<std::vector<int>> Allocator::FindOrder(const visa::Kernel& input, const Options& options) {
  return Exclusively([&]() -> absl::StatusOr<std::vector<int>> {
    SPILLWAY_ASSIGN_OR_RETURN(const Job job, Job::Start(input, options));
    g4::Lowered lowered;
    job.Lower(job.forced(), options.force_spill_all, lowered);
    g4::DescribeOrder(job.kernel(), lowered.problem);
    const auto answer =
        core_.Allocate(job.machine(), lowered.problem, {.linear = options.tier == Tier::kLinear, .reorder = true});
    std::vector<int> order;
    // Allocate says why, if it cannot mend the problem.
    if (!answer.ok()) return order;
    for (const int index : answer->order) {
      const visa::Instruction& inst = job.kernel().instructions[visa::InstId(index)];
      if (!inst.inserted()) order.push_back(inst.origin.index());
    }
    return order;
  });
}

absl::StatusOr<int> Allocator::EstimatePressure(const visa::Kernel& input) {
  return Exclusively([&] { return MeasureGrfs(input, lowered_, core_); });
}

absl::StatusOr<host::Problem> Allocator::Lower(const visa::Kernel& input, const Options& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const Job job, Job::Start(input, options));
  g4::Lowered lowered;
  job.Lower(job.forced(), options.force_spill_all, lowered);
  return std::move(lowered.problem);
}

}  // namespace spillway::regalloc
