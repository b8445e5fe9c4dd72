#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "regalloc/solve/file_pass.h"
#include "regalloc/solve/interference.h"
#include "spill/code/recorder.h"
#include "spill/problem/culprit.h"
#include "spill/problem/machine_access.h"
#include "spill/spill_only.h"
#include "spillway/host.h"
#include "visa/support/status.h"

namespace spillway::host {

struct Allocator::Impl {
  // Runs `job` on a problem that has been checked, unless another job is running.
  template <typename Job>
  std::invoke_result_t<Job> Run(const Machine& machine, const Problem& problem, bool traces, Job job) {
    if (in_use.exchange(true))
      return absl::FailedPreconditionError(
          "this Allocator is running already; use another for a nested or parallel call");
    const absl::Cleanup release = [this] { in_use = false; };
    SPILLWAY_RETURN_IF_ERROR(work.manager.Start(MachineAccess::Of(machine), problem, traces));
    return job();
  }

  std::atomic<bool> in_use = false;
  regalloc::Workspace work;
};

Allocator::Allocator() : impl_(std::make_unique<Impl>()) {}
Allocator::~Allocator() = default;
Allocator::Allocator(Allocator&&) noexcept = default;
Allocator& Allocator::operator=(Allocator&&) noexcept = default;

// An allocator that was moved from works like a new one.
Allocator::Impl& Allocator::impl() {
  if (!impl_) impl_ = std::make_unique<Impl>();
  return *impl_;
}

absl::StatusOr<Answer> Allocator::Allocate(const Machine& machine, const Problem& problem, const Options& options) {
  if (options.log_level > LogLevel::kDecisions) return BadInput("there is no such log level");
  if (options.give_up_above && !(*options.give_up_above >= 0)) return BadInput("give_up_above must be 0 or more");
  regalloc::Workspace& work = impl().work;
  return impl().Run(machine, problem, options.trace, [&]() -> absl::StatusOr<Answer> {
    const regalloc::Request request{options, regalloc::Log(options.logger, options.log_level)};
    if (!options.linear) work.timetable.Build(work.manager.program(), work.manager.files());
    for (const spill::RowSpace& space : work.manager.files())
      SPILLWAY_RETURN_IF_ERROR(AllocateFile(request, space, work));
    return work.manager.Finish(/*keeps_temporaries=*/false);
  });
}

absl::StatusOr<Answer> Allocator::Spill(const Machine& machine, const Problem& problem) {
  return impl().Run(machine, problem, false,
                    [&]() -> absl::StatusOr<Answer> { return SpillOnly(impl().work.manager); });
}

absl::StatusOr<Analysis> Allocator::Analyze(const Machine& machine, const Problem& problem, Detail detail) {
  if (detail > Detail::kInterference) return BadInput("there is no such detail");
  regalloc::Workspace& work = impl().work;
  return impl().Run(machine, problem, false, [&]() -> absl::StatusOr<Analysis> {
    const spill::Program program = work.manager.program();
    const spill::CallSites calls(program);
    Analysis analysis;
    analysis.peak_pressure.resize(MachineAccess::Of(machine).description().files.size());
    for (const spill::RowSpace& space : work.manager.files()) {
      MeasureFile(space, calls, /*coalesces=*/true, work);
      analysis.peak_pressure[space.file] = work.pressure.peak();
      if (detail >= Detail::kLives) AddLives(program, work.values, analysis.lives);
      if (detail < Detail::kInterference) continue;
      work.values.Unshare();
      regalloc::AddInterference(program, work.values, analysis);
    }
    return analysis;
  });
}

absl::StatusOr<Answer> Allocate(const Machine& machine, const Problem& problem, const Options& options) {
  return Allocator().Allocate(machine, problem, options);
}

Culprit CulpritOf(const absl::Status& status) {
  auto [blame, cause] = spill::BlameOf(status);
  return {blame.instruction, blame.variable, blame.file, std::move(cause)};
}

}  // namespace spillway::host
