#include "tools/report/explanation_page.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "report_page_assets.h"
#include "tools/report/advice.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_text.h"
#include "tools/report/overview.h"
#include "tools/report/timeline.h"
#include "tools/report/value_kinds.h"
#include "tools/report/verdicts.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using PageJson = nlohmann::ordered_json;

// Stays and listing lines are most of a large page, so they are arrays without keys.
PageJson VariableJson(const VariableLife& life) {
  PageJson stays = PageJson::array();
  for (const Stay& stay : life.stays)
    stays.push_back({stay.first, stay.last, stay.grf, stay.rows, stay.bytes, stay.parked ? 1 : 0});
  return {{"name", life.name},
          {"bytes", life.bytes},
          {"origin", PlaceText(life.computed)},
          {"traffic", life.traffic_rows},
          {"reason", life.reason},
          {"stays", std::move(stays)}};
}

PageJson LineJson(const ListingLine& line) {
  const std::string role(line.role == visa::Role::kSource ? "" : visa::NameOf(line.role));
  return PageJson::array({line.instruction, role, line.code, line.variables});
}

void AddTimeline(const Timeline& timeline, PageJson& view) {
  view["pressure"] = timeline.pressure;
  view["excess"] = timeline.excess;
  view["places"] = view["variables"] = view["listing"] = view["subroutines"] = PageJson::array();
  for (const CodePoint& place : timeline.places) view["places"].push_back(PlaceText(place));
  for (const VariableLife& life : timeline.variables) view["variables"].push_back(VariableJson(life));
  for (const ListingLine& line : timeline.listing) view["listing"].push_back(LineJson(line));
  for (const SubroutineSpan& span : timeline.subroutines)
    view["subroutines"].push_back({span.first, span.last, span.call});
  view["calls"] = PageJson::object();
  for (const CallPeak& each : timeline.calls) view["calls"][Concat(each.call)] = each.peak;
}

template <typename Facts>
PageJson ViewJson(const Facts& facts, const std::vector<SpilledLine>& lines, const Timeline& timeline, PageJson view) {
  view["machine"] = MachineText(facts);
  view["loops"] = view["lines"] = PageJson::array();
  for (const LoopFacts& loop : facts.loops) {
    view["loops"].push_back({{"first", loop.first.instruction},
                             {"last", loop.last.instruction},
                             {"depth", loop.depth},
                             {"name", LoopText(loop)},
                             {"rows", loop.code.traffic_rows}});
  }
  for (const SpilledLine& line : lines) {
    view["lines"].push_back({{"place", PlaceText(line.place)},
                             {"text", line.text},
                             {"names", NamesText(line)},
                             {"kind", WordsFor(line.kind).key},
                             {"rows", line.traffic_rows}});
  }
  AddTimeline(timeline, view);
  return view;
}

absl::StatusOr<PageJson> IgcView(const IgcFacts& igc, const KernelReport& report) {
  SPILLWAY_ASSIGN_OR_RETURN(const Timeline timeline,
                            MakeIgcTimeline(*report.subject, igc, report.ours ? &*report.ours : nullptr));
  const auto peak = std::ranges::max_element(timeline.pressure) - timeline.pressure.begin();
  return ViewJson(igc, igc.lines, timeline,
                  {{"key", "igc"},
                   {"title", "What IGC did"},
                   {"answer", IgcAnswer(igc)},
                   {"advice", AdviceOn(igc, report)},
                   {"tone", igc.hottest_loop                   ? "hot"
                            : igc.verdict == IgcVerdict::kFits ? "fits"
                                                               : "cold"},
                   {"available", igc.kernel().grf_count},
                   {"mode", igc.kernel().grf_count},
                   {"grfBytes", igc.kernel().grf_bytes()},
                   {"peak", peak}});
}

PageJson OurView(const Explained& ours, const KernelReport& report) {
  const Explanation& facts = ours.facts;
  std::vector<std::string> answer = OurAnswer(facts, report);
  // The first screen names the loop.
  if (facts.hottest_loop) answer[0] += Concat(" The hottest is ", LoopText(facts.loops[*facts.hottest_loop]), ".");
  return ViewJson(facts, facts.spilled_lines, MakeTimeline(*report.subject, ours),
                  {{"key", "spillway"},
                   {"title", "What Spillway would do"},
                   {"answer", answer},
                   {"tone", facts.hottest_loop             ? "hot"
                            : facts.code.traffic_rows == 0 ? "fits"
                                                           : "cold"},
                   {"available", facts.available_grfs},
                   {"mode", facts.grf_count},
                   {"grfBytes", facts.grf_bytes},
                   {"peak", facts.peak.instruction}});
}

// Inside a script element only `<` can start markup.
std::string Embedded(const PageJson& json) { return absl::StrReplaceAll(JsonLine(json), {{"<", "\\u003c"}}); }

}  // namespace

absl::StatusOr<std::string> ExplanationPage(std::span<const KernelReport> reports) {
  PageJson index = {{"headings", OverviewHeadings()}, {"rows", PageJson::array()}};
  // Each report is an element of its own, so that the page parses only those that are opened.
  std::string elements;
  const bool with_platform = PlatformsDiffer(reports);
  for (const KernelReport& report : reports) {
    PageJson views = PageJson::array();
    if (report.igc) {
      SPILLWAY_ASSIGN_OR_RETURN(views.emplace_back(), IgcView(*report.igc, report));
    }
    if (report.ours) views.push_back(OurView(*report.ours, report));
    index["rows"].push_back({{"cells", OverviewCells(report, with_platform)},
                             {"kernel", KernelText(report.subject->kernel_name())},
                             {"brief", BriefVerdict(report)},
                             {"answer", views[0]["answer"][0]},
                             {"tone", views[0]["tone"]}});
    const PageJson json = {{"name", KernelText(report.subject->name)},
                           {"kernel", KernelText(report.subject->kernel_name())},
                           {"notes", report.notes},
                           {"text", ExplanationText(report, /*everything=*/true)},
                           {"views", std::move(views)}};
    Append(elements, R"(<script class="report" type="application/json">)", Embedded(json), "</script>\n");
  }
  return absl::StrReplaceAll(kPageHtml, {{"{{style}}", kPageCss},
                                         {"{{script}}", kPageScript},
                                         {"{{index}}", Embedded(index)},
                                         {"{{reports}}", elements}});
}

}  // namespace spillway::tools
