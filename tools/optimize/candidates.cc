#include "tools/optimize/candidates.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "tools/cli/parallel.h"
#include "tools/optimize/finalize.h"
#include "tools/rewrite/reader.h"
#include "tools/rewrite/rewrite.h"
#include "tools/rewrite/scopes.h"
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

class PlanSearch {
 public:
  PlanSearch(const ShippedKernel& kernel, const rewrite::Program& program, const SearchOptions& options)
      : kernel_(kernel), program_(program), options_(options) {}

  absl::StatusOr<std::vector<Candidate>> Run() {
    Plan first = options_.fewest_registers ? Tightest() : kPlans[0];
    std::vector<absl::StatusOr<Candidate>> results = {TryMargins(first, kMargins)};
    const bool is_hopeless = results[0].ok() ? RatioOf(*results[0]) > kHopeless : !IsAboutRoom(results[0].status());
    if (!options_.fewest_registers && !is_hopeless) {
      // Where the guess was right, it is nearly right for the other plans.
      const std::vector<int> margins = first.margin == 0 ? std::vector{0, kMargins[1]} : std::vector{first.margin};
      results.resize(kPlans.size());
      RunInParallel(Count(kPlans) - 1, ThreadsFor(options_.threads, Count(kPlans) - 1), {}, [&](int index, int) {
        Plan plan = kPlans[index + 1];
        results[index + 1] = TryMargins(plan, margins);
      });
    }
    return Best(std::move(results));
  }

 private:
  static bool IsAboutRoom(const absl::Status& status) { return absl::IsResourceExhausted(status); }

  double RatioOf(const Candidate& candidate) const {
    return static_cast<double>(candidate.cycles) / static_cast<double>(kernel_.cycles);
  }

  Plan Tightest() const {
    Plan plan{.grf_count = kernel_.metadata.grf_count, .most_grfs = 1};
    while (plan.most_grfs < plan.grf_count && IsAboutRoom(Rewrite(program_, plan).status())) ++plan.most_grfs;
    return plan;
  }

  absl::StatusOr<Candidate> Try(const Plan& plan) const {
    SPILLWAY_ASSIGN_OR_RETURN(rewrite::Rewritten ours, Rewrite(program_, plan));
    const StockDriver driver(options_.time_limit);
    absl::StatusOr<Finalized> code = Finalize(kernel_, ours.text, program_.float_mode, driver);
    // A driver that crashes on any text is broken. One that crashes on this text only loses us a plan.
    if (IsCrash(code.status()) && Finalize(kernel_, "ret (M1, 1)\n", program_.float_mode, driver).ok())
      return BadInput("the driver crashes on our vISA");
    SPILLWAY_RETURN_IF_ERROR(code.status());
    return Candidate{std::move(ours.text), std::move(code->listing), std::move(code->binary),
                     code->cycles,         ours.spill_bytes,         ours.scratch_bytes};
  }

  // Leaves the plan with the last margin that it tried.
  absl::StatusOr<Candidate> TryMargins(Plan& plan, std::span<const int> margins) const {
    plan.grf_count = kernel_.metadata.grf_count;
    absl::StatusOr<Candidate> result;
    for (const int margin : margins) {
      plan.margin = margin;
      result = Try(plan);
      if (!IsAboutRoom(result.status())) break;
    }
    return result;
  }

  absl::StatusOr<std::vector<Candidate>> Best(std::vector<absl::StatusOr<Candidate>> results) const {
    std::vector<Candidate> candidates;
    for (absl::StatusOr<Candidate>& result : results) {
      if (absl::IsUnavailable(result.status())) return result.status();
      if (result.ok()) candidates.push_back(*std::move(result));
    }
    if (candidates.empty()) return results[0].status();
    std::ranges::stable_sort(candidates, {}, &Candidate::cycles);
    if (options_.fewest_registers) return candidates;
    if (const double best = RatioOf(candidates[0]); best > kLeastGain)
      return BadInput(absl::StrFormat("our best allocation takes %.2f of its cycles, which gains less than 2%%", best));
    std::erase_if(candidates, [this](const Candidate& each) { return RatioOf(each) > kLeastGain; });
    return candidates;
  }

  const ShippedKernel& kernel_;
  const rewrite::Program& program_;
  const SearchOptions& options_;
};

absl::StatusOr<rewrite::Program> ProgramOf(const ShippedKernel& kernel, const SearchOptions& options) {
  if (kernel.scoped_visa.empty()) return rewrite::ReadProgram(kernel.visa, kernel.target);
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text, Reprint(kernel, rewrite::WithoutScopes(kernel.scoped_visa),
                                                            StockDriver(options.time_limit)));
  return rewrite::ReadProgram(text, kernel.target);
}

}  // namespace

absl::StatusOr<std::vector<Candidate>> FindCandidates(const ShippedKernel& kernel, const SearchOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const rewrite::Program program, ProgramOf(kernel, options));
  return PlanSearch(kernel, program, options).Run();
}

}  // namespace spillway::tools
