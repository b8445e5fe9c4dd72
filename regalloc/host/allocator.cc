#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "regalloc/solve/file_pass.h"
#include "regalloc/solve/interference.h"
#include "spill/code/recorder.h"
#include "spill/order/answer_cycles.h"
#include "spill/order/orders.h"
#include "spill/order/permutation.h"
#include "spill/problem/contraction.h"
#include "spill/problem/culprit.h"
#include "spill/problem/duplicates.h"
#include "spill/problem/machine_access.h"
#include "spill/problem/shorthands.h"
#include "spill/problem/validate.h"
#include "spill/spill_only.h"
#include "spillway/host.h"
#include "visa/support/status.h"

namespace spillway::host {

struct Allocator::Impl {
  // Runs `job` if the problem is valid, and no other job is running.
  template <typename Job>
  std::invoke_result_t<Job> Run(const visa::Target& target, const Problem& problem, Job job) {
    if (in_use.exchange(true))
      return absl::FailedPreconditionError(
          "this Allocator is running already; use another for a nested or parallel call");
    const absl::Cleanup release = [this] { in_use = false; };
    SPILLWAY_RETURN_IF_ERROR(spill::ValidateProblem(target, problem));
    return job();
  }

  // For a host that colours by itself.
  absl::Status StartAsItIs(const visa::Target& target, const Problem& problem) {
    if (spill::HasShorthands(problem) || !problem.preferences.empty())
      return BadInput("only Allocate takes parallel copies, ties, clobbers and preferences");
    return work.Start(target, problem, /*traces=*/false);
  }

  absl::StatusOr<Answer> Solve(const visa::Target& target, const Problem& problem, const Options& options) {
    SPILLWAY_RETURN_IF_ERROR(work.Start(target, problem, options.trace));
    const regalloc::Request request{options};
    if (request.effort.follows_time) work.timetable.Build(work.manager.program());
    for (const spill::RowSpace& space : work.manager.files())
      SPILLWAY_RETURN_IF_ERROR(AllocateFile(request, space, work));
    return work.manager.Finish(/*keeps_temporaries=*/false);
  }

  absl::StatusOr<Answer> SolveWithDuplicates(const visa::Target& target, const Problem& problem,
                                             const Options& options) {
    const std::optional<spill::Expansion> expansion = spill::AddDuplicates(target, problem);
    if (!expansion) return Solve(target, problem, options);
    return ForHost(*expansion, spill::Copies::kOfDuplicates, Solve(target, expansion->problem(), options));
  }

  absl::StatusOr<Answer> SolveWithShorthands(const visa::Target& target, const Problem& problem,
                                             const Options& options) {
    if (!spill::HasShorthands(problem)) return SolveWithDuplicates(target, problem, options);
    const spill::Expansion spelled = spill::SpellOutShorthands(target, problem);
    return ForHost(spelled, spill::Copies::kOfShorthands, SolveWithDuplicates(target, spelled.problem(), options));
  }

  // Each order is allocated, so that its spills and repeats count for what they cost. Empty for the host's own.
  // These allocations have none of the caller's options that only watch or stop one, so the best is made once more.
  std::vector<int> FindBestOrder(const visa::Target& target, const Problem& problem, bool linear) {
    const absl::StatusOr<Answer> given = SolveWithShorthands(target, problem, {.linear = linear, .trace = true});
    spill::SpillManager whole;
    if (!given.ok() || given->spill_bytes == 0 || !whole.Start(target, problem, /*traces=*/false).ok()) return {};
    double least = spill::kTuning.least_gain_of_order * CyclesOfAnswer(whole.program(), problem, *given);
    std::vector<int> best;
    for (std::vector<int>& order : ProposeOrders(whole.program(), *given)) {
      const spill::Permutation permuted(problem, order);
      const absl::StatusOr<Answer> answer = SolveWithShorthands(target, permuted.problem(), {.linear = linear});
      const double cycles = answer.ok() ? CyclesOfAnswer(whole.program(), permuted.problem(), *answer) : least;
      if (cycles < least) std::tie(least, best) = std::pair(cycles, std::move(order));
    }
    return best;
  }

  absl::StatusOr<Answer> SolveInBestOrder(const visa::Target& target, const Problem& problem, const Options& options) {
    const std::vector<int> order = FindBestOrder(target, problem, options.linear);
    if (order.empty()) return SolveWithShorthands(target, problem, options);
    const spill::Permutation permuted(problem, order);
    SPILLWAY_ASSIGN_OR_RETURN(Answer answer, SolveWithShorthands(target, permuted.problem(), options));
    return permuted.ForHost(std::move(answer));
  }

  static absl::StatusOr<Answer> ForHost(const spill::Expansion& expansion, spill::Copies copies,
                                        absl::StatusOr<Answer> answer) {
    if (!answer.ok()) return expansion.ForHost(answer.status());
    return Contract(expansion, copies, *std::move(answer));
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
  const visa::Target& target = MachineAccess::Of(machine);
  return impl().Run(target, problem, [&] {
    return options.reorder ? impl().SolveInBestOrder(target, problem, options)
                           : impl().SolveWithShorthands(target, problem, options);
  });
}

absl::StatusOr<Answer> Allocator::Spill(const Machine& machine, const Problem& problem) {
  return impl().Run(MachineAccess::Of(machine), problem, [&]() -> absl::StatusOr<Answer> {
    SPILLWAY_RETURN_IF_ERROR(impl().StartAsItIs(MachineAccess::Of(machine), problem));
    return SpillOnly(impl().work.manager);
  });
}

absl::StatusOr<Analysis> Allocator::Analyze(const Machine& machine, const Problem& problem, Detail detail) {
  if (detail > Detail::kInterference) return BadInput("there is no such detail");
  regalloc::Workspace& work = impl().work;
  return impl().Run(MachineAccess::Of(machine), problem, [&]() -> absl::StatusOr<Analysis> {
    SPILLWAY_RETURN_IF_ERROR(impl().StartAsItIs(MachineAccess::Of(machine), problem));
    const spill::Program program = work.manager.program();
    const spill::CallSites calls(program);
    Analysis analysis;
    analysis.peak_pressure.resize(MachineAccess::Of(machine).description().files.size());
    for (const spill::RowSpace& space : work.manager.files()) {
      MeasureFile(space, calls, work);
      analysis.peak_pressure[space.file] = work.pressure.peak();
      if (detail >= Detail::kLives) AddLives(program, work.values, analysis.lives);
      if (detail < Detail::kInterference) continue;
      work.values.Analyze(program, space);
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
