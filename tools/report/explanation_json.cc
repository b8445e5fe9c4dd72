#include "tools/report/explanation_json.h"

namespace spillway::tools {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson OrNull(const std::optional<int>& value) { return value ? ReportJson(*value) : ReportJson(); }

ReportJson ToJson(const Place& place) {
  const bool known = !place.source_file.empty();
  return {{"instruction", place.instruction},
          {"input_line", place.input_line},
          {"source_file", known ? ReportJson(place.source_file) : ReportJson()},
          {"source_line", known ? ReportJson(place.source_line) : ReportJson()}};
}

ReportJson With(const SpillCode& code, ReportJson json) {
  json["spill_messages"] = code.spills;
  json["fill_messages"] = code.fills;
  json["weighted_traffic_rows"] = code.traffic_rows;
  return json;
}

ReportJson ToJson(const LiveValue& value) {
  return {{"name", value.name},
          {"live_bytes", value.bytes},
          {"idle_instructions", value.idle_instructions},
          {"defined", ToJson(value.defined)}};
}

ReportJson ToJson(const LiveLine& line) {
  return {{"source_file", line.defined.source_file},
          {"source_line", line.defined.source_line},
          {"values", line.values},
          {"live_bytes", line.bytes}};
}

ReportJson ToJson(const LoopFacts& loop) {
  return With(loop.code, {{"first", ToJson(loop.first)},
                          {"last", ToJson(loop.last)},
                          {"depth", loop.depth},
                          {"weight", loop.weight},
                          {"peak_pressure_grfs", loop.peak_grfs}});
}

ReportJson ToJson(const SpilledValue& value) {
  return {{"name", value.name},
          {"size_bytes", value.bytes},
          {"defined", ToJson(value.defined)},
          {"weighted_traffic_rows", value.traffic_rows},
          {"cause", value.cause},
          {"reason", value.reason}};
}

ReportJson ToJson(const ReadModifyWrite& write) {
  return {{"name", write.name},
          {"at", ToJson(write.place)},
          {"weighted_traffic_rows", write.traffic_rows},
          {"cause", write.cause},
          {"reason", write.reason}};
}

template <typename Item>
ReportJson ToJson(const std::vector<Item>& items) {
  ReportJson list = ReportJson::array();
  for (const Item& item : items) list.push_back(ToJson(item));
  return list;
}

}  // namespace

ReportJson ExplanationJson(const Explanation& facts) {
  ReportJson json = With(facts.code, {{"name", facts.name},
                                      {"kernel", facts.kernel},
                                      {"platform", facts.platform},
                                      {"platform_assumed", facts.platform_assumed},
                                      {"estimate", facts.estimate},
                                      {"simd_channels", facts.simd_width},
                                      {"mode_grfs", facts.grf_count},
                                      {"grf_bytes", facts.grf_bytes},
                                      {"threads_per_eu", facts.threads_per_eu},
                                      {"input_instructions", facts.instructions},
                                      {"available_grfs", facts.available_grfs},
                                      {"peak_pressure_grfs", facts.peak_grfs},
                                      {"peak", ToJson(facts.peak)}});
  json["scratch_bytes_per_thread"] = facts.scratch_bytes;
  json["igc_spill_bytes"] = OrNull(facts.igc_spill_bytes);
  json["shed_to_fit_grfs"] = facts.shed_to_fit;
  json["hottest_loop"] = OrNull(facts.hottest_loop);
  json["shed_in_hottest_loop_grfs"] = facts.shed_in_hottest_loop;
  json["live_at_peak"] = ToJson(facts.live_at_peak);
  json["live_at_peak_by_line"] = ToJson(facts.live_lines);
  json["loops"] = ToJson(facts.loops);
  json["outside_loops"] = With(facts.outside_loops, ReportJson::object());
  json["spilled"] = ToJson(facts.spilled);
  json["read_modify_writes"] = ToJson(facts.read_modify_writes);
  return json;
}

std::string JsonLine(const ReportJson& json) {
  return json.dump(-1, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace spillway::tools
