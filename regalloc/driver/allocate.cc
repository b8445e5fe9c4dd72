#include "regalloc/driver/allocate.h"

#include <atomic>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "regalloc/driver/job.h"
#include "regalloc/driver/staging.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// If an instruction has more operands in a small file than that holds, it gets its plain sources from GRFs instead.
absl::StatusOr<host::Answer> Solve(Job& job, const AllocOptions& options, g4::Lowered& lowered, host::Allocator& core) {
  const host::Options asked{options.tier == Tier::kLinear, options.want_insight, options.give_up_above_rows,
                            options.logger, options.log_level};
  while (true) {
    job.Lower(options.force_spill, options.force_spill_all, lowered);
    absl::StatusOr<host::Answer> answer = core.Allocate(job.machine(), lowered.problem, asked);
    if (answer.ok()) return answer;
    const int file = host::CulpritOf(answer.status()).file;
    if (!absl::IsResourceExhausted(answer.status()) ||
        !StageSourcesInGrfs(g4::FileNumbered(job.kernel(), file), job.kernel()))
      return job.Explain(answer.status(), lowered);
  }
}

// One allocation, as a list of phases.
absl::StatusOr<Allocation> AllocateKernel(const visa::Kernel& input, const AllocOptions& options, g4::Lowered& lowered,
                                          host::Allocator& core) {
  SPILLWAY_ASSIGN_OR_RETURN(Job job, Job::Start(input, options));
  SPILLWAY_ASSIGN_OR_RETURN(const host::Answer answer, Solve(job, options, lowered, core));
  Insight insight;
  if (options.want_insight) {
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
  const AllocOptions options;
  SPILLWAY_ASSIGN_OR_RETURN(const Job job, Job::Start(input, options));
  job.Lower({}, false, lowered);
  const absl::StatusOr<host::Analysis> analysis = core.Analyze(job.machine(), lowered.problem, host::Detail::kPressure);
  if (!analysis.ok()) return job.Explain(analysis.status(), lowered);
  return analysis->peak_pressure[g4::NumberOf(input, visa::File::kGrf)];
}

}  // namespace

struct Allocator::Buffers {
  template <typename Work>
  std::invoke_result_t<Work> Exclusively(Work work) {
    if (in_use.exchange(true))
      return absl::FailedPreconditionError(
          "this Allocator is running already; use another for a nested or parallel call");
    const absl::Cleanup release = [this] { in_use = false; };
    return work();
  }

  std::atomic<bool> in_use = false;
  g4::Lowered lowered;
  host::Allocator core;
};

Allocator::Allocator() : buffers_(std::make_unique<Buffers>()) {}
Allocator::~Allocator() = default;
Allocator::Allocator(Allocator&&) noexcept = default;
Allocator& Allocator::operator=(Allocator&&) noexcept = default;

absl::StatusOr<Allocation> Allocator::Allocate(const visa::Kernel& input, const AllocOptions& options) {
  return buffers_->Exclusively([&] { return AllocateKernel(input, options, buffers_->lowered, buffers_->core); });
}

absl::StatusOr<int> Allocator::EstimatePressure(const visa::Kernel& input) {
  return buffers_->Exclusively([&] { return MeasureGrfs(input, buffers_->lowered, buffers_->core); });
}

absl::StatusOr<host::Problem> Allocator::Lower(const visa::Kernel& input, const AllocOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const Job job, Job::Start(input, options));
  g4::Lowered lowered;
  job.Lower(options.force_spill, options.force_spill_all, lowered);
  return std::move(lowered.problem);
}

}  // namespace spillway::regalloc
