#include "tools/report/kernel_report.h"

#include <tuple>

#include "visa/support/status.h"

namespace spillway::tools {
namespace {

std::tuple<double, double, int, int> Badness(const KernelReport& report) {
  if (const std::optional<IgcFacts>& igc = report.igc)
    return {igc->loop_traffic_rows(), igc->code.traffic_rows, igc->header().spill_bytes, igc->header().private_bytes};
  const Explanation none;
  const Explanation& facts = report.ours ? report.ours->facts : none;
  return {facts.loop_traffic_rows(), facts.code.traffic_rows, facts.scratch_bytes, 0};
}

}  // namespace

absl::StatusOr<KernelReport> MakeReport(const Subject& subject, int budget) {
  KernelReport report{.subject = &subject, .notes = subject.notes};
  if (subject.has_input()) {
    absl::StatusOr<Explained> ours = Explain(subject, budget);
    // A budget that the user set has to be met.
    if (!ours.ok() && (!subject.igc || budget != 0)) return ours.status();
    if (!ours.ok()) report.notes.push_back(Concat("Spillway cannot allocate the vISA: ", ours.status().message()));
    if (ours.ok()) report.ours = *std::move(ours);
  }
  if (subject.igc) {
    SPILLWAY_ASSIGN_OR_RETURN(report.igc, FindIgcFacts(subject, *subject.igc, report.ours ? &*report.ours : nullptr));
    report.notes.insert(report.notes.end(), subject.igc->notes.begin(), subject.igc->notes.end());
  }
  return report;
}

std::optional<int> IgcPrivateBytes(const Subject& subject) {
  if (subject.igc) return subject.igc->listing.header.private_bytes;
  return subject.kernel.from_visa && !subject.function ? std::optional(subject.kernel.private_bytes) : std::nullopt;
}

bool IsWorse(const KernelReport& a, const KernelReport& b) { return Badness(a) > Badness(b); }

}  // namespace spillway::tools
