#include "tools/report/overview.h"

#include <algorithm>

#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

template <typename Facts>
std::string WhereToLook(const Facts& facts, const std::vector<SpilledLine>& lines) {
  if (!lines.empty()) return PlaceText(lines[0].place);
  return facts.hottest_loop ? LoopText(facts.loops[*facts.hottest_loop]) : "";
}

std::string WhereToLook(const IgcFacts& igc) {
  const std::vector<std::string>& arrays = igc.build->private_arrays;
  return igc.messages.empty() && !arrays.empty() ? WithoutControls(arrays[0]) : WhereToLook(igc, igc.lines);
}

}  // namespace

std::vector<std::string> OverviewHeadings() {
  return {"file", "SIMD", "GRFs", "spill bytes", "private bytes", "rows", "in loops", "look at", "kernel"};
}

std::string PlatformOf(const KernelReport& report) {
  return report.igc ? WithoutControls(report.igc->header().platform)
                    : std::string(report.subject->kernel.target->name());
}

bool PlatformsDiffer(std::span<const KernelReport> reports) {
  return std::ranges::any_of(reports,
                             [&](const KernelReport& each) { return PlatformOf(each) != PlatformOf(reports[0]); });
}

std::vector<std::string> OverviewCells(const KernelReport& report, bool with_platform) {
  const Subject& subject = *report.subject;
  const std::optional<int> private_bytes = IgcPrivateBytes(subject);
  const bool is_hidden = report.igc && report.igc->hides_messages();
  const auto cells = [&](const auto& facts, const visa::Kernel& kernel, int spill_bytes, std::string where,
                         std::string_view whose) -> std::vector<std::string> {
    return {KernelText(subject.name),
            Concat(kernel.simd_size),
            Concat(kernel.grf_count),
            WholeNumber(spill_bytes),
            private_bytes ? WholeNumber(*private_bytes) : "",
            is_hidden ? "unknown" : WholeNumber(facts.code.traffic_rows),
            is_hidden ? "unknown" : WholeNumber(facts.loop_traffic_rows()),
            std::move(where),
            Concat(KernelText(kernel.name), with_platform ? " on " + PlatformOf(report) : "", whose)};
  };
  if (const std::optional<IgcFacts>& igc = report.igc)
    return cells(*igc, igc->kernel(), igc->header().spill_bytes, WhereToLook(*igc),
                 igc->has_stack ? ", with its functions" : "");
  if (!report.ours) return {};
  const Explanation& facts = report.ours->facts;
  return cells(facts, subject.kernel, facts.scratch_bytes, WhereToLook(facts, facts.spilled_lines),
               " (Spillway's figures)");
}

}  // namespace spillway::tools
