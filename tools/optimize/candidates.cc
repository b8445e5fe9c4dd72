#include "tools/optimize/candidates.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "tools/cli/parallel.h"
#include "tools/optimize/finalize.h"
#include "tools/optimize/versions.h"
#include "tools/rewrite/rewrite.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

using rewrite::Plan;

// From no short life for IGC to many. Each costs a run of the driver, which takes about as long as building the kernel.
constexpr auto kPlans = std::to_array<Plan>({
    {.room = 2, .longest_left = 3},
    {.room = 0, .longest_left = 0},
    {.room = 0, .longest_left = 0, .threads = 8},
    {.room = 2, .longest_left = 2, .leaves_payloads = true, .threads = 4},
    {.room = 4, .longest_left = 8, .threads = 8},
    {.room = 8, .longest_left = 16},
    {.room = 8, .longest_left = 12, .leaves_payloads = true},
    {.room = 16, .longest_left = 40},
});
// Our count of IGC's temporaries is a guess. The first plan finds out by how much it is too low.
constexpr std::array kMargins = {0, 2, 6, 14, 30};
constexpr double kLeastGain = 0.98;
// Plans differ by less than this, so if the first is so much slower than the shipped kernel, no other is tried.
constexpr double kHopeless = 1.6;
constexpr double kHopelessWithoutSpills = 1.03;
// The same goes for a version that is so much slower than the best, and for all but the best few.
constexpr double kWorseVersion = 1.1;
constexpr int kMostVersions = 2;

class PlanSearch {
 public:
  PlanSearch(const ShippedKernel& kernel, const SearchOptions& options) : kernel_(kernel), options_(options) {}

  // The first plan shows which versions are worth the other plans.
  absl::StatusOr<std::vector<Candidate>> Run(const std::vector<Version>& versions) {
    if (options_.fewest_registers) {
      return Best({TryMargins({&versions.back(), Tightest(versions.back().program)}, kMargins).result});
    }
    std::vector<Trial> trials;
    trials.reserve(versions.size());
    for (const Version& version : versions) trials.push_back({&version, kPlans[0]});
    TryAll(trials, [](const Trial&) { return std::vector(kMargins.begin(), kMargins.end()); });
    std::ranges::stable_sort(trials, {}, [this](const Trial& each) { return RatioOf(each); });
    std::vector<Trial> others;
    for (const Trial* first : Promising(trials)) {
      for (Plan plan : std::span(kPlans).subspan(1)) {
        plan.margin = first->plan.margin;
        others.push_back({first->version, plan});
      }
    }
    // Where the guess was right, it is nearly right for the other plans.
    TryAll(others, [](const Trial& each) {
      return each.plan.margin == 0 ? std::vector{0, kMargins[1]} : std::vector{each.plan.margin};
    });
    std::vector<absl::StatusOr<Candidate>> results;
    for (std::vector<Trial>* round : {&trials, &others}) {
      for (Trial& trial : *round) results.push_back(std::move(trial.result));
    }
    return Best(std::move(results));
  }

 private:
  struct Trial {
    const Version* version;
    Plan plan;
    absl::StatusOr<Candidate> result = absl::UnknownError("it has not been tried");
  };

  // Of trials with the best first. The other attempt may fail its checks, so it does not push out the one that shipped.
  std::vector<const Trial*> Promising(const std::vector<Trial>& trials) const {
    const double hopeless = kernel_.metadata.spill_bytes == 0 ? kHopelessWithoutSpills : kHopeless;
    std::vector<const Trial*> promising;
    bool has_shipped = false;
    for (const Trial& trial : trials) {
      const bool is_first_shipped = !trial.version->origin.other_attempt && !std::exchange(has_shipped, true);
      const bool is_near =
          Count(promising) < kMostVersions && RatioOf(trial) <= kWorseVersion * RatioOf(trials.front());
      const bool may_gain = trial.result.ok() ? RatioOf(trial) <= hopeless : IsAboutRoom(trial.result.status());
      if (may_gain && (is_first_shipped || is_near)) promising.push_back(&trial);
    }
    return promising;
  }

  void TryAll(std::vector<Trial>& trials, std::vector<int> (*margins_of)(const Trial&)) const {
    RunInParallel(Count(trials), ThreadsFor(options_.threads, Count(trials)), {},
                  [&](int index, int) { trials[index] = TryMargins(trials[index], margins_of(trials[index])); });
  }

  double RatioOf(const Trial& trial) const { return trial.result.ok() ? RatioOf(*trial.result) : kHopeless; }

  static bool IsAboutRoom(const absl::Status& status) { return absl::IsResourceExhausted(status); }

  double RatioOf(const Candidate& candidate) const {
    return static_cast<double>(candidate.cycles) / static_cast<double>(kernel_.cycles);
  }

  Plan Tightest(const rewrite::Program& program) const {
    Plan plan{.grf_count = kernel_.metadata.grf_count, .most_grfs = 1};
    while (plan.most_grfs < plan.grf_count && IsAboutRoom(Rewrite(program, plan).status())) ++plan.most_grfs;
    return plan;
  }

  absl::StatusOr<Candidate> Try(const Version& version, const Plan& plan) const {
    const rewrite::Program& program = version.program;
    SPILLWAY_ASSIGN_OR_RETURN(rewrite::Rewritten ours, Rewrite(program, plan));
    // The estimate does not know what it costs the runtime to give a kernel scratch memory.
    if (ours.spill_bytes != 0 && kernel_.metadata.spill_bytes == 0 && !options_.fewest_registers)
      return BadInput("our allocation does");
    const StockDriver driver(options_.time_limit);
    absl::StatusOr<Finalized> code = Finalize(kernel_, ours.text, program.float_mode, driver);
    // A driver that crashes on any text is broken. One that crashes on this text only loses us a plan.
    if (IsCrash(code.status()) && Finalize(kernel_, "ret (M1, 1)\n", program.float_mode, driver).ok())
      return BadInput("the driver crashes on our vISA");
    SPILLWAY_RETURN_IF_ERROR(code.status());
    return Candidate{std::move(ours.text), std::move(code->listing), std::move(code->binary), code->cycles,
                     ours.spill_bytes,     ours.scratch_bytes,       version.origin};
  }

  // Leaves the plan with the last margin that it tried.
  Trial TryMargins(Trial trial, std::span<const int> margins) const {
    trial.plan.grf_count = kernel_.metadata.grf_count;
    for (const int margin : margins) {
      trial.plan.margin = margin;
      trial.result = Try(*trial.version, trial.plan);
      if (!IsAboutRoom(trial.result.status())) break;
    }
    return trial;
  }

  absl::StatusOr<std::vector<Candidate>> Best(std::vector<absl::StatusOr<Candidate>> results) const {
    std::vector<Candidate> candidates;
    for (absl::StatusOr<Candidate>& result : results) {
      // A proof that fails shows a fault of ours, which the other plans may share.
      if (absl::IsUnavailable(result.status()) || absl::IsDataLoss(result.status())) return result.status();
      if (result.ok()) candidates.push_back(*std::move(result));
    }
    if (candidates.empty()) return results[0].status();
    std::ranges::stable_sort(candidates, {}, &Candidate::cycles);
    if (options_.fewest_registers) return candidates;
    if (const double best = RatioOf(candidates[0]); best > kLeastGain)
      return BadInput(absl::StrFormat("our best allocation takes %.2f of its cycles, and only %.2f or less is kept",
                                      best, kLeastGain));
    std::erase_if(candidates, [this](const Candidate& each) { return RatioOf(each) > kLeastGain; });
    return candidates;
  }

  const ShippedKernel& kernel_;
  const SearchOptions& options_;
};

}  // namespace

absl::StatusOr<std::vector<Candidate>> FindCandidates(const ShippedKernel& kernel, const SearchOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Version> versions, VersionsOf(kernel, options));
  return PlanSearch(kernel, options).Run(versions);
}

}  // namespace spillway::tools
