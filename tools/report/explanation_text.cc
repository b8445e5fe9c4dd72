#include "tools/report/explanation_text.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "tools/report/table.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

constexpr int kRowsOnScreen = 4;

class ExplanationWriter {
 public:
  ExplanationWriter(const Explanation& facts, bool everything) : facts_(facts), everything_(everything) {}

  std::string Write() {
    Append(out_, WithoutControls(facts_.name), ": ", MachineText(facts_), "\n");
    WriteVerdict();
    WriteLiveValues();
    if (facts_.code.spills + facts_.code.fills > 0) WriteLoops();
    WriteSpilled();
    WriteReadModifyWrites();
    return out_;
  }

 private:
  std::string Grfs(int bytes) const { return absl::StrFormat("%.1f", static_cast<double>(bytes) / facts_.grf_bytes); }
  int Shown(int count) const { return everything_ ? count : std::min(count, kRowsOnScreen); }

  static std::string LoopName(const LoopFacts& loop) {
    const bool same_file = !loop.first.source_file.empty() && loop.first.source_file == loop.last.source_file;
    if (same_file) return Concat("the loop at ", PlaceText(loop.last));
    return Concat("the loop at lines ", loop.first.input_line, "-", loop.last.input_line);
  }

  template <typename Item, typename Cells>
  void WriteList(std::string_view title, TextTable table, const std::vector<Item>& items, Cells cells) {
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

  void WriteVerdict() {
    Append(out_, "Peak pressure is ", Counted(facts_.peak_grfs, "GRF"), " at ", PlaceText(facts_.peak), ", and ",
           facts_.available_grfs, " are available.\n");
    const SpillCode& code = facts_.code;
    if (code.spills + code.fills == 0) {
      Append(out_, "Nothing goes to scratch memory.");
    } else {
      Append(out_, Counted(code.spills, "spill"), " and ", Counted(code.fills, "fill"), " move ",
             Counted(code.traffic_rows, "row"), ", weighted by loops, in ", Counted(facts_.scratch_bytes, "byte"),
             " of scratch.");
    }
    if (facts_.igc_spill_bytes) Append(out_, " IGC's spill size: ", Counted(*facts_.igc_spill_bytes, "byte"), ".");
    out_ += '\n';
    if (code.spills + code.fills > 0) WriteWhatToShed();
  }

  void WriteWhatToShed() {
    if (facts_.shed_to_fit == 0) {
      Append(out_, "The pressure fits, so the traffic comes from calls, or from values that need adjacent GRFs.\n");
      return;
    }
    Append(out_, "Shed at least ", Counted(facts_.shed_to_fit, "GRF"), " to stop spilling");
    if (!facts_.hottest_loop) {
      Append(out_, ". No loop spills.\n");
    } else if (const std::string loop = LoopName(facts_.loops[*facts_.hottest_loop]); facts_.shed_in_hottest_loop > 0) {
      Append(out_, ", and ", facts_.shed_in_hottest_loop, " to stop in ", loop, ", the hottest.\n");
    } else {
      Append(out_, ". The hottest loop is ", loop, ", whose own values would fit.\n");
    }
  }

  void WriteLiveValues() {
    const std::vector<LiveValue>& largest = facts_.live_at_peak;
    std::vector<LiveValue> idlest = largest;
    // Scalars wait longest of all, but moving one out frees no GRF.
    std::ranges::stable_sort(idlest, std::greater(), [&](const LiveValue& value) {
      return std::pair(value.bytes >= facts_.grf_bytes, value.idle_instructions);
    });
    std::vector<int> ranks(largest.size());
    for (int i = 0; i < Count(ranks); ++i) ranks[i] = i;
    WriteList(
        "Values live at the peak, and the instructions that they wait",
        Headed("lrlllrrl", {"largest", "GRFs", "defined at", "|", "longest idle", "GRFs", "idle for", "defined at"}),
        ranks, [&](int rank) -> std::vector<std::string> {
          const LiveValue& large = largest[rank];
          const LiveValue& idle = idlest[rank];
          return {large.name,
                  Grfs(large.bytes),
                  PlaceText(large.defined),
                  "|",
                  idle.name,
                  Grfs(idle.bytes),
                  WholeNumber(idle.idle_instructions),
                  PlaceText(idle.defined)};
        });
    WriteList("The same, by the source line that defines them", Headed("lrr", {"line", "values", "GRFs"}),
              facts_.live_lines, [&](const LiveLine& line) -> std::vector<std::string> {
                return {PlaceText(line.defined), WholeNumber(line.values), Grfs(line.bytes)};
              });
  }

  void WriteLoops() {
    std::vector<LoopFacts> loops = facts_.loops;
    loops.push_back({.depth = 0, .code = facts_.outside_loops});
    std::erase_if(loops, [](const LoopFacts& loop) { return loop.code.spills + loop.code.fills == 0; });
    std::ranges::stable_sort(loops, std::greater(), [](const LoopFacts& loop) { return loop.code.traffic_rows; });
    WriteList("Traffic by loop", Headed("lrrrrr", {"where", "depth", "peak GRFs", "spills", "fills", "rows"}), loops,
              [](const LoopFacts& loop) -> std::vector<std::string> {
                const bool inside = loop.depth > 0;
                return {inside ? LoopName(loop) : "outside loops",
                        WholeNumber(loop.depth),
                        inside ? WholeNumber(loop.peak_grfs) : "",
                        WholeNumber(loop.code.spills),
                        WholeNumber(loop.code.fills),
                        WholeNumber(loop.code.traffic_rows)};
              });
  }

  void WriteSpilled() {
    WriteList("Spilled values", Headed("lrlrl", {"name", "GRFs", "defined at", "rows", "why"}), facts_.spilled,
              [&](const SpilledValue& value) -> std::vector<std::string> {
                return {value.name, Grfs(value.bytes), PlaceText(value.defined), WholeNumber(value.traffic_rows),
                        value.reason};
              });
  }

  void WriteReadModifyWrites() {
    WriteList("Read-modify-writes", TextTable("lll"), facts_.read_modify_writes,
              [](const ReadModifyWrite& write) -> std::vector<std::string> {
                return {write.name, PlaceText(write.place), write.reason};
              });
  }

  const Explanation& facts_;
  bool everything_;
  std::string out_;
};

}  // namespace

std::string PlaceText(const Place& place) {
  if (place.input_line == 0) return "entry";
  if (place.source_file.empty()) return Concat("line ", place.input_line);
  return Concat(WithoutControls(std::filesystem::path(place.source_file).filename().string()), ":", place.source_line);
}

std::string MachineText(const Explanation& facts) {
  return Concat(facts.platform, facts.platform_assumed ? kAssumedNote : "", ", SIMD", facts.simd_width, ", ",
                facts.grf_count, " GRFs of ", facts.grf_bytes, " bytes.", facts.estimate ? kEstimateNote : "");
}

std::string ExplanationText(const Explanation& facts, bool everything) {
  return ExplanationWriter(facts, everything).Write();
}

}  // namespace spillway::tools
