#include "tools/report/difference.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/explanation_json.h"
#include "tools/report/table.h"
#include "tools/report/verdicts.h"
#include "tools/report/wording.h"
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

// `figures` calls its argument with the name of each figure, and a function that takes it from the facts.
template <typename Facts, typename Figures>
std::vector<Change> ChangesOf(const Facts& before, const Facts& after, Figures figures) {
  std::vector<Change> changes;
  figures([&](const char* what, auto figure) {
    changes.push_back({what, static_cast<double>(figure(before)), static_cast<double>(figure(after))});
  });
  return changes;
}

constexpr auto kIgcFigures = [](auto add) {
  add("SIMD width", [](const IgcFacts& facts) { return facts.kernel().simd_size; });
  add("GRFs", [](const IgcFacts& facts) { return facts.kernel().grf_count; });
  add("instructions", [](const IgcFacts& facts) { return facts.kernel().instructions.size(); });
  add("IGC's spill size, bytes", [](const IgcFacts& facts) { return facts.header().spill_bytes; });
  add("private memory, bytes", [](const IgcFacts& facts) { return facts.header().private_bytes; });
  add("spilled values", [](const IgcFacts& facts) { return facts.spilled.size(); });
  add("spills", [](const IgcFacts& facts) { return facts.code.spills; });
  add("fills", [](const IgcFacts& facts) { return facts.code.fills; });
  add("traffic in loops, rows", [](const IgcFacts& facts) { return facts.loop_traffic_rows(); });
  add("traffic in all, rows", [](const IgcFacts& facts) { return facts.code.traffic_rows; });
  add("flag stores", [](const IgcFacts& facts) { return facts.header().flag_stores; });
};

constexpr auto kOurFigures = [](auto add) {
  add("SIMD width", [](const Explanation& facts) { return facts.simd_width; });
  add("instructions", [](const Explanation& facts) { return facts.instructions; });
  add("available GRFs", [](const Explanation& facts) { return facts.available_grfs; });
  add("peak pressure, GRFs", [](const Explanation& facts) { return facts.peak_grfs; });
  add("spilled values", [](const Explanation& facts) { return facts.spilled.size(); });
  add("spills", [](const Explanation& facts) { return facts.code.spills; });
  add("fills", [](const Explanation& facts) { return facts.code.fills; });
  add("read-modify-writes", [](const Explanation& facts) { return facts.read_modify_writes.size(); });
  add("traffic in loops, rows", [](const Explanation& facts) { return facts.loop_traffic_rows(); });
  add("traffic in all, rows", [](const Explanation& facts) { return facts.code.traffic_rows; });
  add("scratch bytes", [](const Explanation& facts) { return facts.scratch_bytes; });
};

// The compiler numbers its variables afresh each time, so where the source is known, values go by their line.
std::vector<Change> TrafficChanges(const std::vector<SpilledValue>& before, const std::vector<SpilledValue>& after) {
  std::map<std::string, Change> by_value;
  const auto change_of = [&](const SpilledValue& value) -> Change& {
    const std::string what = value.computed.source_file.empty() ? value.name : PlaceText(value.computed);
    return by_value.try_emplace(what, Change{what}).first->second;
  };
  for (const SpilledValue& value : before) change_of(value).before += value.traffic_rows;
  for (const SpilledValue& value : after) change_of(value).after += value.traffic_rows;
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

std::string TrafficTable(std::string heading, std::vector<Change> traffic) {
  if (traffic.empty()) return {};
  const int left_out = Count(traffic) - kChangesOnScreen;
  if (left_out > 0) traffic.resize(kChangesOnScreen);
  return Concat("\n", ChangeTable(std::move(heading), traffic),
                left_out > 0 ? Concat("  and ", Counted(left_out, "smaller change"), ", which --json lists\n") : "");
}

nlohmann::ordered_json ChangesJson(const std::vector<Change>& traffic) {
  nlohmann::ordered_json changes = nlohmann::ordered_json::array();
  for (const Change& change : traffic)
    changes.push_back({{"value", change.what}, {"before_rows", change.before}, {"after_rows", change.after}});
  return changes;
}

std::string VersionText(const KernelReport& report) {
  const std::string name = KernelText(report.subject->name);
  if (report.igc) return Concat(name, ": ", MachineText(*report.igc), " ", IgcAnswer(*report.igc)[0]);
  return Concat(name, ": ", report.ours ? MachineText(report.ours->facts) : "");
}

std::string PrivateMemoryWarning(const KernelReport& before, const KernelReport& after) {
  const std::optional<int> earlier = IgcPrivateBytes(*before.subject);
  const int growth = earlier ? IgcPrivateBytes(*after.subject).value_or(0) - *earlier : 0;
  if (growth <= 0) return {};
  return Concat(
      "Private memory grew by ", Counted(growth, "byte"),
      ". Each access there is a message, which no traffic below counts, so fewer spills need not be a gain.\n");
}

}  // namespace

std::string DifferenceText(const KernelReport& before, const KernelReport& after) {
  std::string text = Concat("before  ", VersionText(before), "\nafter   ", VersionText(after), "\n",
                            PrivateMemoryWarning(before, after));
  const bool has_igc = before.igc && after.igc;
  if (before.igc && after.igc) {
    // A binary has no declares, so its values are not known.
    const bool has_values = !before.igc->kernel().variables.empty() && !after.igc->kernel().variables.empty();
    std::vector<Change> changes = ChangesOf(*before.igc, *after.igc, kIgcFigures);
    if (!has_values) std::erase_if(changes, [](const Change& change) { return change.what == "spilled values"; });
    Append(text, "\n", ChangeTable("IGC", changes),
           has_values ? TrafficTable("IGC's traffic of", TrafficChanges(before.igc->spilled, after.igc->spilled)) : "");
  }
  if (before.ours && after.ours) {
    const Explanation& earlier = before.ours->facts;
    const Explanation& later = after.ours->facts;
    Append(text, "\n",
           ChangeTable(has_igc ? "Spillway, for comparison" : "Spillway", ChangesOf(earlier, later, kOurFigures)),
           has_igc ? "" : TrafficTable("traffic of", TrafficChanges(earlier.spilled, later.spilled)));
  }
  return text;
}

std::string DifferenceJson(const KernelReport& before, const KernelReport& after) {
  nlohmann::ordered_json json = {{"before", ExplanationJson(before)},
                                 {"after", ExplanationJson(after)},
                                 {"traffic_changes", nullptr},
                                 {"igc_traffic_changes", nullptr}};
  if (before.ours && after.ours)
    json["traffic_changes"] = ChangesJson(TrafficChanges(before.ours->facts.spilled, after.ours->facts.spilled));
  if (before.igc && after.igc && !before.igc->kernel().variables.empty() && !after.igc->kernel().variables.empty())
    json["igc_traffic_changes"] = ChangesJson(TrafficChanges(before.igc->spilled, after.igc->spilled));
  return JsonLine(json);
}

}  // namespace spillway::tools
