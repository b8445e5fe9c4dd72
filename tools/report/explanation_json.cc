#include "tools/report/explanation_json.h"

#include "tools/report/advice.h"
#include "tools/report/value_kinds.h"

#include <array>

namespace spillway::tools {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson OrNull(const std::optional<int>& value) { return value ? ReportJson(*value) : ReportJson(); }

ReportJson OrNull(const std::string& text) { return text.empty() ? ReportJson() : ReportJson(text); }

ReportJson IfKnown(int64_t figure) { return figure == 0 ? ReportJson() : ReportJson(figure); }

ReportJson ToJson(const CodePoint& place) {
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
          {"defined", ToJson(value.defined)},
          {"computed", ToJson(value.computed)},
          {"source_name", OrNull(value.source_name)}};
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

// For a value or a line.
template <typename Item>
ReportJson WithKind(const Item& item, ReportJson json) {
  const CodePoint& last = item.last_use;
  const SourceFrame& inlined = item.inlined;
  json["kind"] = OrNull(std::string(WordsFor(item.kind).key));
  json["last_use"] = last.source_file.empty()
                         ? ReportJson()
                         : ReportJson{{"source_file", last.source_file}, {"source_line", last.source_line}};
  json["inlined"] =
      inlined.function.empty()
          ? ReportJson()
          : ReportJson{{"function", inlined.function}, {"source_file", inlined.file}, {"source_line", inlined.line}};
  return json;
}

ReportJson ToJson(const SpilledValue& value) {
  return WithKind(value, {{"name", value.name},
                          {"size_bytes", value.bytes},
                          {"defined", ToJson(value.defined)},
                          {"weighted_traffic_rows", value.traffic_rows},
                          {"cause", value.cause},
                          {"reason", value.reason},
                          {"computed", ToJson(value.computed)},
                          {"source_name", OrNull(value.source_name)}});
}

ReportJson ToJson(const SpilledLine& line) {
  return WithKind(line, {{"source_file", line.place.source_file},
                         {"source_line", line.place.source_line},
                         {"text", OrNull(line.text)},
                         {"source_names", line.source_names},
                         {"values", line.values},
                         {"size_bytes", line.bytes},
                         {"weighted_traffic_rows", line.traffic_rows},
                         {"advice", OrNull(AdviceOn(line))}});
}

ReportJson ToJson(const Attempt& attempt) {
  const std::optional<visa::ListingHeader>& header = attempt.header;
  return {{"name", attempt.stem},
          {"attempt", attempt.number + 1},
          {"simd_channels", attempt.simd_width},
          {"shipped", attempt.shipped},
          {"spill_bytes", header ? ReportJson(header->spill_bytes) : ReportJson()},
          {"private_bytes", header ? ReportJson(header->private_bytes) : ReportJson()}};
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

void AddIgcLists(const IgcFacts& igc, ReportJson& json) {
  json["loops"] = ToJson(igc.loops);
  for (ReportJson& loop : json["loops"]) loop.erase("peak_pressure_grfs");
  json["outside_loops"] = With(igc.outside_loops, ReportJson::object());
  json["spilled"] = json["messages"] = ReportJson::array();
  for (const SpilledValue& value : igc.spilled) {
    json["spilled"].push_back(
        WithKind(value, {{"name", value.name},
                         {"source_name", OrNull(value.source_name)},
                         {"size_bytes", value.bytes},
                         {"scratch_offset", value.scratch_offset < 0 ? ReportJson() : ReportJson(value.scratch_offset)},
                         {"computed", ToJson(value.computed)},
                         {"weighted_traffic_rows", value.traffic_rows}}));
  }
  for (const IgcMessage& message : igc.messages) {
    json["messages"].push_back({{"kind", message.fills ? "fill" : "spill"},
                                {"at", ToJson(message.place)},
                                {"loop", OrNull(message.loop)},
                                {"weight", message.weight},
                                {"rows", message.rows},
                                {"scratch_offset", message.offset},
                                {"in_frame", message.in_frame},
                                {"values", OwnerNames(igc, message)}});
  }
  json["spilled_flags"] = igc.spilled_flags;
  json["spilled_by_line"] = ToJson(igc.lines);
  json["attempts"] = ToJson(igc.build->attempts);
  json["private_arrays"] = igc.build->private_arrays;
}

ReportJson IgcJson(const IgcFacts& igc) {
  constexpr std::array kVerdicts = {"fits", "private_memory", "spills", "spills_in_loops"};
  const visa::ListingHeader& header = igc.header();
  ReportJson json = With(igc.code, {{"verdict", kVerdicts[static_cast<int>(igc.verdict)]},
                                    {"shipped", igc.build->shipped},
                                    {"platform", header.platform},
                                    {"simd_channels", igc.kernel().simd_size},
                                    {"mode_grfs", header.grf_count},
                                    {"instructions", igc.kernel().instructions.size()},
                                    {"spill_bytes", header.spill_bytes},
                                    {"private_bytes", header.private_bytes},
                                    {"flag_stores", header.flag_stores},
                                    {"flag_loads", header.flag_loads},
                                    {"has_stack", igc.has_stack}});
  json["loop_traffic_rows"] = igc.loop_traffic_rows();
  json["hottest_loop"] = OrNull(igc.hottest_loop);
  json["knows_traffic"] = igc.knows_traffic();
  json["peak_grfs"] = IfKnown(igc.peak_grfs);
  json["shed_grfs"] = igc.shed.likely;
  json["shed_range_grfs"] = {igc.shed.least, igc.shed.most};
  json["driver"] = OrNull(igc.build->driver);
  json["build_options"] = igc.build->driver.empty() ? ReportJson() : ReportJson(igc.build->build_options);
  json["estimated_cycles"] = IfKnown(igc.build->cycles);
  json["largest_work_group"] = IfKnown(LargestWorkGroup(*igc.build));
  AddIgcLists(igc, json);
  return json;
}

ReportJson OurJson(const Explanation& facts) {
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
  json["shed_to_fit_grfs"] = facts.shed_to_fit;
  json["hottest_loop"] = OrNull(facts.hottest_loop);
  json["shed_in_hottest_loop_grfs"] = facts.shed_in_hottest_loop;
  json["live_at_peak"] = ToJson(facts.live_at_peak);
  json["live_at_peak_by_line"] = ToJson(facts.live_lines);
  json["loops"] = ToJson(facts.loops);
  json["outside_loops"] = With(facts.outside_loops, ReportJson::object());
  json["spilled"] = ToJson(facts.spilled);
  json["spilled_by_line"] = ToJson(facts.spilled_lines);
  json["read_modify_writes"] = ToJson(facts.read_modify_writes);
  return json;
}

// With no input to allocate, only the keys that describe the kernel and its machine have values.
ReportJson JsonWithoutInput(const Subject& subject, const IgcFacts& igc) {
  ReportJson json = OurJson({});
  for (ReportJson& value : json) value = nullptr;
  const visa::Kernel& kernel = igc.kernel();
  json.update({{"name", subject.name},
               {"kernel", kernel.name},
               {"platform", igc.header().platform},
               {"platform_assumed", false},
               {"estimate", false},
               {"simd_channels", kernel.simd_size},
               {"mode_grfs", kernel.grf_count},
               {"grf_bytes", kernel.grf_bytes()}});
  if (igc.build->listing.described) json["threads_per_eu"] = ThreadsPerEu(*kernel.target, kernel.grf_count);
  return json;
}

}  // namespace

void AddIgcJson(const Subject& subject, const std::optional<IgcFacts>& igc, ReportJson& json) {
  json["igc_spill_bytes"] = igc ? ReportJson(igc->header().spill_bytes) : ReportJson();
  json["igc_private_bytes"] = OrNull(IgcPrivateBytes(subject));
  json["igc"] = igc ? IgcJson(*igc) : ReportJson();
}

ReportJson ExplanationJson(const KernelReport& report) {
  ReportJson json;
  if (report.ours) json = OurJson(report.ours->facts);
  if (!report.ours && report.igc) json = JsonWithoutInput(*report.subject, *report.igc);
  AddIgcJson(*report.subject, report.igc, json);
  json["notes"] = report.notes;
  return json;
}

std::string JsonLine(const ReportJson& json) {
  return json.dump(-1, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace spillway::tools
