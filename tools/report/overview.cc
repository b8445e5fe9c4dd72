#include "tools/report/overview.h"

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

std::vector<std::string> OverviewCells(const KernelReport& report) {
  const Subject& subject = *report.subject;
  const std::optional<int> private_bytes = IgcPrivateBytes(subject);
  const auto cells = [&](const auto& facts, const visa::Kernel& kernel, int spill_bytes, std::string where,
                         std::string_view whose) -> std::vector<std::string> {
    return {KernelText(subject.name),
            Concat(kernel.simd_size),
            Concat(kernel.grf_count),
            WholeNumber(spill_bytes),
            private_bytes ? WholeNumber(*private_bytes) : "",
            WholeNumber(facts.code.traffic_rows),
            WholeNumber(facts.loop_traffic_rows()),
            std::move(where),
            Concat(KernelText(kernel.name), whose)};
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
