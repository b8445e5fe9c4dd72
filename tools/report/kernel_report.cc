#include "tools/report/kernel_report.h"

#include <limits>

#include <tuple>

#include "tools/report/advice.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

std::tuple<double, double, int, int> Badness(const KernelReport& report) {
  if (const std::optional<IgcFacts>& igc = report.igc) {
    const double loop_rows = igc->hides_messages() ? std::numeric_limits<double>::infinity() : igc->loop_traffic_rows();
    return {loop_rows, igc->code.traffic_rows, igc->header().spill_bytes, igc->header().private_bytes};
  }
  const Explanation none;
  const Explanation& facts = report.ours ? report.ours->facts : none;
  return {facts.loop_traffic_rows(), facts.code.traffic_rows, facts.scratch_bytes, 0};
}

absl::StatusOr<Explained> ExplainWithAnyScratch(Subject subject, int budget) {
  visa::TargetDescription description = subject.kernel.target->description();
  if (description.intel) description.intel->max_scratch_bytes = visa::kMaxScratchBytes;
  SPILLWAY_ASSIGN_OR_RETURN(subject.kernel.target, visa::Target::Create(std::move(description)));
  return Explain(subject, budget);
}

}  // namespace

absl::StatusOr<KernelReport> MakeReport(const Subject& subject, int budget) {
  KernelReport report{.subject = &subject, .notes = subject.notes};
  if (subject.has_input()) {
    absl::StatusOr<Explained> ours = Explain(subject, budget);
    if (absl::IsResourceExhausted(ours.status()) && !subject.igc) {
      absl::StatusOr<Explained> roomy = ExplainWithAnyScratch(subject, budget);
      if (roomy.ok()) report.failure = std::exchange(ours, std::move(roomy)).status();
    }
    // A budget that the user set has to be met.
    if (!ours.ok() && (!subject.igc || budget != 0)) return ours.status();
    if (!ours.ok()) report.notes.push_back(Concat("Spillway cannot allocate the vISA: ", ours.status().message()));
    if (ours.ok()) report.ours = *std::move(ours);
  }
  if (subject.igc) {
    SPILLWAY_ASSIGN_OR_RETURN(report.igc, FindIgcFacts(subject, *subject.igc, report.ours ? &*report.ours : nullptr));
    report.notes.insert(report.notes.end(), subject.igc->notes.begin(), subject.igc->notes.end());
    if (const std::string warning = WorkGroupWarning(*subject.igc); !warning.empty())
      report.notes.push_back(Concat("This build cannot run: ", warning, "."));
  }
  return report;
}

std::optional<int> IgcPrivateBytes(const Subject& subject) {
  if (subject.igc) return subject.igc->listing.header.private_bytes;
  return subject.kernel.from_visa && !subject.function ? std::optional(subject.kernel.private_bytes) : std::nullopt;
}

bool IsWorse(const KernelReport& a, const KernelReport& b) { return Badness(a) > Badness(b); }

}  // namespace spillway::tools
