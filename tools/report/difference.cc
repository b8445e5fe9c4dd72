#include "tools/report/difference.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/explanation_json.h"
#include "tools/report/explanation_text.h"
#include "tools/report/table.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

constexpr int kChangesOnScreen = 8;

struct Change {
  std::string what;
  double before = 0;
  double after = 0;
};

double TrafficInLoops(const Explanation& facts) { return facts.code.traffic_rows - facts.outside_loops.traffic_rows; }

std::vector<Change> FigureChanges(const Explanation& before, const Explanation& after) {
  std::vector<Change> changes;
  const auto add = [&](const char* what, auto figure) {
    changes.push_back({what, static_cast<double>(figure(before)), static_cast<double>(figure(after))});
  };
  add("SIMD width", [](const Explanation& facts) { return facts.simd_width; });
  add("instructions", [](const Explanation& facts) { return facts.instructions; });
  add("available GRFs", [](const Explanation& facts) { return facts.available_grfs; });
  add("peak pressure, GRFs", [](const Explanation& facts) { return facts.peak_grfs; });
  add("spilled values", [](const Explanation& facts) { return facts.spilled.size(); });
  add("spills", [](const Explanation& facts) { return facts.code.spills; });
  add("fills", [](const Explanation& facts) { return facts.code.fills; });
  add("read-modify-writes", [](const Explanation& facts) { return facts.read_modify_writes.size(); });
  add("traffic in loops, rows", TrafficInLoops);
  add("traffic in all, rows", [](const Explanation& facts) { return facts.code.traffic_rows; });
  add("scratch bytes", [](const Explanation& facts) { return facts.scratch_bytes; });
  if (before.igc_spill_bytes && after.igc_spill_bytes) {
    add("IGC's spill size, bytes", [](const Explanation& facts) { return facts.igc_spill_bytes.value_or(0); });
  }
  return changes;
}

// The compiler numbers its variables afresh each time, so where the source is known, values go by their line.
std::vector<Change> TrafficChanges(const Explanation& before, const Explanation& after) {
  std::map<std::string, Change> by_value;
  const auto change_of = [&](const SpilledValue& value) -> Change& {
    const std::string what = value.defined.source_file.empty() ? value.name : PlaceText(value.defined);
    return by_value.try_emplace(what, Change{what}).first->second;
  };
  for (const SpilledValue& value : before.spilled) change_of(value).before += value.traffic_rows;
  for (const SpilledValue& value : after.spilled) change_of(value).after += value.traffic_rows;
  std::vector<Change> changes;
  for (const auto& [what, change] : by_value) {
    if (change.before != change.after) changes.push_back(change);
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const Change& change) { return std::abs(change.after - change.before); });
  return changes;
}

std::string ChangeTable(std::string heading, const std::vector<Change>& changes) {
  TextTable table("lrrr");
  table.AddRow({std::move(heading), "before", "after", "change"});
  for (const Change& change : changes) {
    const double by = std::round(change.after - change.before);
    table.AddRow({change.what, WholeNumber(change.before), WholeNumber(change.after),
                  by == 0 ? "" : Concat(by > 0 ? "+" : "", WholeNumber(by))});
  }
  return table.Render();
}

}  // namespace

std::string DifferenceText(const Explanation& before, const Explanation& after) {
  std::string text = Concat("before  ", WithoutControls(before.name), ": ", MachineText(before), "\nafter   ",
                            WithoutControls(after.name), ": ", MachineText(after), "\n\n",
                            ChangeTable("", FigureChanges(before, after)));
  std::vector<Change> traffic = TrafficChanges(before, after);
  if (traffic.empty()) return text;
  const int left_out = Count(traffic) - kChangesOnScreen;
  if (left_out > 0) traffic.resize(kChangesOnScreen);
  Append(text, "\n", ChangeTable("traffic of", traffic));
  if (left_out > 0) Append(text, "  and ", Counted(left_out, "smaller change"), ", which --json lists\n");
  return text;
}

std::string DifferenceJson(const Explanation& before, const Explanation& after) {
  nlohmann::ordered_json changes = nlohmann::ordered_json::array();
  for (const Change& change : TrafficChanges(before, after)) {
    changes.push_back({{"value", change.what}, {"before_rows", change.before}, {"after_rows", change.after}});
  }
  return JsonLine({{"before", ExplanationJson(before)},
                   {"after", ExplanationJson(after)},
                   {"traffic_changes", std::move(changes)}});
}

}  // namespace spillway::tools
