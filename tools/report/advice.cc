#include "tools/report/advice.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "tools/report/table.h"
#include "tools/report/value_kinds.h"
#include "tools/report/wording.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

std::string PeakText(const IgcFacts& igc) {
  const int grfs = igc.kernel().grf_count;
  return Concat("At its peak, at ", PlaceText(igc.peak), ", the code has ", Counted(igc.peak_grfs, "GRF"),
                " of values alive, ",
                igc.peak_grfs > grfs ? Concat("and the mode has ", grfs, ".")
                                     : "so IGC's own temporaries or its placement cause the spills.");
}

std::string ShedText(const IgcFacts& igc) {
  constexpr int kValueBytes = 4;
  const Shedding& shed = igc.shed;
  const visa::Kernel& kernel = igc.kernel();
  const int values = shed.likely * kernel.grf_bytes() / (kValueBytes * std::max(1, kernel.simd_size));
  return Concat("Shed about ", Counted(shed.likely, "GRF"), " to stop spilling",
                shed.least == shed.most ? "" : Concat(", likely between ", shed.least, " and ", shed.most), ".",
                values <= 1 || kernel.simd_size <= 1 ? "" : Concat(" That is ", values, " floats for each work-item."));
}

// The first line, and the dearest of another kind if that matters too.
void AddKinds(const std::vector<SpilledLine>& lines, std::vector<std::string>& out) {
  constexpr double kMatters = 0.25;
  if (lines.empty() || lines[0].kind == ValueKind::kUnknown) return;
  out.push_back(AdviceOn(lines[0]));
  const auto other = std::ranges::find_if(
      lines, [&](const SpilledLine& line) { return line.kind != lines[0].kind && line.kind != ValueKind::kUnknown; });
  if (other != lines.end() && other->traffic_rows >= kMatters * lines[0].traffic_rows) out.push_back(AdviceOn(*other));
}

}  // namespace

std::string AdviceOn(const SpilledLine& line) {
  if (line.kind == ValueKind::kUnknown) return "";
  const KindWords& words = WordsFor(line.kind);
  const std::string names = absl::StrJoin(line.source_names, ", ");
  return Concat(
      PlaceText(line.place), " computes ", words.values, names.empty() ? "" : Concat(": ", names), ". ",
      line.inlined.function.empty() ? "" : Concat("They come from its call of ", InlinedText(line.inlined), ". "),
      line.last_use.source_file.empty() ? "" : Concat("Their last use is at ", PlaceText(line.last_use), ". "),
      words.remedy);
}

std::vector<std::string> AdviceOn(const IgcFacts& igc, const KernelReport& report) {
  std::vector<std::string> out;
  if (igc.verdict < IgcVerdict::kSpills) return out;
  if (igc.has_stack) {
    out.emplace_back(
        "A line marked (stack) has a call that saves registers, or a function's own spills. Inlining removes the "
        "first, "
        "and --all shows the pressure in each function.");
  }
  if (igc.peak_grfs != 0 && !igc.has_stack) out.push_back(PeakText(igc));
  if (igc.shed.likely != 0) out.push_back(ShedText(igc));
  AddKinds(igc.lines, out);
  if (!igc.spilled.empty() && igc.lines.empty())
    out.emplace_back(
        "The dump has no source lines here, so lines are the listing's. A build with -g or -gline-tables-only has "
        "them.");
  if (!igc.has_stack && !report.subject->function && igc.kernel().simd_size > 1)
    out.emplace_back(
        "To keep the source as it is, give it or its binary to `spillsim optimize`, which prints the cycles that it "
        "saves.");
  return out;
}

int LargestWorkGroup(const IgcBuild& build) {
  constexpr int kMostWorkItems = 1024;
  const visa::Kernel& kernel = build.listing.kernel;
  if (!build.listing.described) return 0;
  return std::min(kMostWorkItems,
                  build.eus_of_work_group * ThreadsPerEu(*kernel.target, kernel.grf_count) * kernel.simd_size);
}

std::string WorkGroupWarning(const IgcBuild& build) {
  const int largest = LargestWorkGroup(build);
  const int64_t required = build.metadata ? build.metadata->required_work_group : 0;
  if (largest == 0 || required <= largest) return "";
  return Concat("it requires a work-group of ", WholeNumber(static_cast<double>(required)), ", and this mode allows ",
                WholeNumber(largest));
}

}  // namespace spillway::tools
