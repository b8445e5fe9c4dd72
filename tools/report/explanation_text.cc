#include "tools/report/explanation_text.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/report/advice.h"
#include "tools/report/overview.h"
#include "tools/report/table.h"
#include "tools/report/value_kinds.h"
#include "tools/report/verdicts.h"
#include "tools/report/wording.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

constexpr int kRowsOnScreen = 4;
constexpr size_t kLongestQuote = 100;

using Cells = std::vector<std::string>;

class ExplanationWriter {
 public:
  ExplanationWriter(const KernelReport& report, bool everything) : report_(report), everything_(everything) {}

  std::string WriteAnswer() {
    const Subject& subject = *report_.subject;
    const std::string& kernel = subject.kernel_name();
    Append(out_, KernelText(subject.name),
           report_.igc && kernel != subject.name ? Concat(" (", KernelText(kernel), ")") : "", ": ");
    if (report_.igc) {
      std::vector<std::string> answer = IgcAnswer(*report_.igc);
      std::ranges::move(AdviceOn(*report_.igc, report_), std::back_inserter(answer));
      WriteOpening(MachineText(*report_.igc), answer, report_.igc->kernel().grf_bytes());
      WriteLines(report_.igc->lines);
    } else if (report_.ours) {
      const Explanation& facts = report_.ours->facts;
      WriteOpening(MachineText(facts), OurAnswer(facts, report_), facts.grf_bytes);
      WriteLines(facts.spilled_lines);
    }
    return out_;
  }

  std::string Write() {
    WriteAnswer();
    if (report_.igc) WriteIgc(*report_.igc);
    if (report_.ours && (!report_.igc || everything_)) WriteOurs(report_.ours->facts);
    return out_;
  }

 private:
  std::string Grfs(int bytes) const { return absl::StrFormat("%.1f", static_cast<double>(bytes) / grf_bytes_); }
  int Shown(int count) const { return everything_ ? count : std::min(count, kRowsOnScreen); }

  template <typename Item, typename CellsOf>
  void WriteList(std::string_view title, TextTable table, const std::vector<Item>& items, CellsOf cells) {
    if (items.empty()) return;
    const int shown = Shown(Count(items));
    for (int i = 0; i < shown; ++i) table.AddRow(cells(items[i]));
    Append(out_, "\n", title);
    if (shown < Count(items)) Append(out_, " (", shown, " of ", WholeNumber(Count(items)), "; --all lists the rest)");
    Append(out_, "\n", table.Render());
  }

  static TextTable Headed(std::string_view alignments, std::vector<std::string> headings) {
    TextTable table(alignments);
    table.AddRow(std::move(headings));
    return table;
  }

  void WriteSentences(const std::vector<std::string>& sentences, std::string_view prefix = "") {
    for (const std::string& sentence : sentences) Append(out_, prefix, WithoutControls(sentence), "\n");
  }

  void WriteOpening(const std::string& machine, const std::vector<std::string>& answer, int grf_bytes) {
    grf_bytes_ = grf_bytes;
    Append(out_, machine, "\n");
    WriteSentences(answer);
    WriteSentences(report_.notes, "Note: ");
  }

  void WriteIgc(const IgcFacts& igc) {
    WriteLoops("IGC's traffic by loop", igc.loops, igc.outside_loops);
    WriteList("IGC's spilled values", Headed("lrlrll", {"name", "GRFs", "computed at", "rows", "kind", "last use"}),
              igc.spilled, [&](const SpilledValue& value) -> Cells {
                return {ValueText(value.name, value.source_name),
                        Grfs(value.bytes),
                        PlaceText(value.computed),
                        WholeNumber(value.traffic_rows),
                        std::string(WordsFor(value.kind).key),
                        value.last_use.source_file.empty() ? "" : PlaceText(value.last_use)};
              });
    if (!everything_) return;
    WriteList("IGC's spills and fills", Headed("rlrlll", {"line", "kind", "GRFs", "source", "in", "of"}), igc.messages,
              [&](const IgcMessage& message) -> Cells {
                return {Concat(message.place.input_line),
                        message.fills ? "fill" : "spill",
                        Concat(message.rows),
                        message.place.source_file.empty() ? "" : PlaceText(message.place),
                        message.loop ? LoopText(igc.loops[*message.loop]) : "no loop",
                        absl::StrJoin(OwnerNames(igc, message), ", ")};
              });
    if (!igc.spilled_flags.empty())
      WriteSentences({Concat("Spilled to GRFs: ", absl::StrJoin(igc.spilled_flags, ", "))}, "\n");
  }

  void WriteOurs(const Explanation& facts) {
    grf_bytes_ = facts.grf_bytes;
    if (report_.igc) {
      Append(out_, "\nFor comparison, Spillway's allocation of the same vISA. ", MachineText(facts), "\n");
      WriteSentences(OurAnswer(facts, report_));
    }
    WriteLiveValues(facts);
    WriteLoops("Traffic by loop", facts.loops, facts.outside_loops);
    WriteList("Spilled values", Headed("lrlrl", {"name", "GRFs", "computed at", "rows", "why"}), facts.spilled,
              [&](const SpilledValue& value) -> Cells {
                return {ValueText(value.name, value.source_name), Grfs(value.bytes), PlaceText(value.computed),
                        WholeNumber(value.traffic_rows), value.reason};
              });
    WriteList("Read-modify-writes", TextTable("lll"), facts.read_modify_writes,
              [](const ReadModifyWrite& write) -> Cells {
                return {write.name, PlaceText(write.place), write.reason};
              });
  }

  void WriteLines(const std::vector<SpilledLine>& lines) {
    WriteList("The lines that compute what is spilled",
              Headed("lrrlll", {"line", "rows", "GRFs", "kind", "names", "text"}), lines,
              [&](const SpilledLine& line) -> Cells {
                return {PlaceText(line.place),
                        WholeNumber(line.traffic_rows),
                        line.values == 0 ? "" : Grfs(line.bytes),
                        std::string(WordsFor(line.kind).key),
                        line.values == 0 && report_.igc && report_.igc->has_stack ? "(stack)" : NamesText(line),
                        line.text.substr(0, kLongestQuote) + (line.text.size() > kLongestQuote ? "..." : "")};
              });
  }

  void WriteLiveValues(const Explanation& facts) {
    const std::vector<LiveValue>& largest = facts.live_at_peak;
    std::vector<LiveValue> idlest = largest;
    // Scalars wait longest of all, but moving one out frees no GRF.
    std::ranges::stable_sort(idlest, std::greater(), [&](const LiveValue& value) {
      return std::pair(value.bytes >= facts.grf_bytes, value.idle_instructions);
    });
    std::vector<int> ranks(largest.size());
    for (int i = 0; i < Count(ranks); ++i) ranks[i] = i;
    WriteList(
        "Values live at the peak, and the instructions that they wait",
        Headed("lrlllrrl", {"largest", "GRFs", "computed at", "|", "longest idle", "GRFs", "idle for", "computed at"}),
        ranks, [&](int rank) -> Cells {
          const LiveValue& large = largest[rank];
          const LiveValue& idle = idlest[rank];
          return {ValueText(large.name, large.source_name),
                  Grfs(large.bytes),
                  PlaceText(large.computed),
                  "|",
                  ValueText(idle.name, idle.source_name),
                  Grfs(idle.bytes),
                  WholeNumber(idle.idle_instructions),
                  PlaceText(idle.computed)};
        });
    WriteList("The same, by the source line that computes them", Headed("lrr", {"line", "values", "GRFs"}),
              facts.live_lines, [&](const LiveLine& line) -> Cells {
                return {PlaceText(line.defined), WholeNumber(line.values), Grfs(line.bytes)};
              });
  }

  void WriteLoops(std::string_view title, std::vector<LoopFacts> loops, const SpillCode& outside) {
    loops.push_back({.depth = 0, .code = outside});
    std::erase_if(loops, [](const LoopFacts& loop) { return loop.code.traffic_rows == 0; });
    std::ranges::stable_sort(loops, std::greater(), [](const LoopFacts& loop) { return loop.code.traffic_rows; });
    const bool has_peaks = std::ranges::any_of(loops, &LoopFacts::peak_grfs);
    WriteList(title, Headed("lrrrrr", {"where", "depth", "spills", "fills", "rows", has_peaks ? "peak GRFs" : ""}),
              loops, [](const LoopFacts& loop) -> Cells {
                return {loop.depth > 0 ? LoopText(loop) : "outside loops",
                        WholeNumber(loop.depth),
                        WholeNumber(loop.code.spills),
                        WholeNumber(loop.code.fills),
                        WholeNumber(loop.code.traffic_rows),
                        loop.peak_grfs > 0 ? WholeNumber(loop.peak_grfs) : ""};
              });
  }

  const KernelReport& report_;
  bool everything_;
  int grf_bytes_ = 1;
  std::string out_;
};

}  // namespace

std::string ExplanationText(const KernelReport& report, bool everything) {
  return ExplanationWriter(report, everything).Write();
}

std::string OverviewText(std::span<const KernelReport> reports) {
  TextTable table("lrrrrrrll");
  table.AddRow(OverviewHeadings());
  const bool with_platform = PlatformsDiffer(reports);
  for (const KernelReport& report : reports) {
    // IGC's listing of a kernel has its functions in it.
    if (!report.subject->function) table.AddRow(OverviewCells(report, with_platform));
  }
  absl::flat_hash_set<std::string> names;
  const bool repeats = std::ranges::any_of(reports, [&](const KernelReport& each) {
    const std::string& name = each.subject->kernel_name();
    return !each.subject->function && !visa::IsSymbolTable(name) &&
           !names.insert(Concat(PlatformOf(each), " ", each.subject->device, " ", name)).second;
  });
  const auto worst = std::ranges::find_if(reports, [](const KernelReport& each) { return !each.subject->function; });
  return Concat(
      "The kernels that shipped, worst first. --kernel opens one by any part of its file or its name.\n",
      table.Render(),
      repeats
          ? "Note: Some kernels share a name. IGC never empties its dump folder, so some may be of an earlier build.\n"
          : "",
      worst == reports.end() ? "" : "\n" + ExplanationWriter(*worst, false).WriteAnswer());
}

}  // namespace spillway::tools
