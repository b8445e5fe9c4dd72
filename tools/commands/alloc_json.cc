#include "tools/commands/alloc_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "regalloc/driver/debug_info.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using Json = nlohmann::ordered_json;

std::string Line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json Describe(const regalloc::Location& location, int grf_bytes) {
  using Kind = regalloc::Location::Kind;
  Json json = {{"first_instruction", location.span.instructions.first.index()},
               {"end_instruction", location.span.instructions.last.index()},
               {"variable_offset_bytes", location.span.byte_offset},
               {"size_bytes", location.span.size_bytes}};
  if (location.kind == Kind::kRecomputed) {
    json["in"] = "recomputed";
    return json;
  }
  const std::array files = {"grf", "flag", "address"};
  json["in"] = location.kind == Kind::kScratch ? "scratch"
               : location.kind == Kind::kFrame ? "frame"
                                               : files[static_cast<int>(location.file)];
  json["offset_bytes"] = location.byte;
  if (location.kind == Kind::kRegister) {
    json["register"] = PrintRegister(location.file, location.byte,
                                     location.file == visa::File::kGrf ? visa::Type::kUB : visa::Type::kUW, grf_bytes);
  }
  return json;
}

}  // namespace

std::string SummaryJson(const AllocSummary& summary) {
  const regalloc::AllocStats& stats = summary.allocation.stats;
  Json relocations = Json::array();
  for (const visa::Relocation& each : summary.relocations) {
    relocations.push_back(
        {{"kind", NameOf(each.kind)}, {"symbol", each.symbol}, {"instruction", each.instruction}, {"line", each.line}});
  }
  return Line({{"name", summary.name},
               {"kernel", summary.input.name},
               {"platform", summary.input.target->name()},
               {"mode_grfs", summary.input.grf_count},
               {"simd_channels", summary.input.simd_size},
               {"input_instructions", summary.input.instructions.size()},
               {"output_instructions", summary.allocation.kernel.instructions.size()},
               {"peak_pressure_grfs", stats.peak_pressure_grfs},
               {"available_grfs", stats.available_grfs},
               {"spill_messages", stats.traffic.spills},
               {"fill_messages", stats.traffic.fills},
               {"weighted_traffic_rows", stats.traffic.weighted_rows},
               {"weighted_traffic_messages", stats.traffic.weighted_messages},
               {"move_instructions", stats.moves},
               {"remat_instructions", stats.rematerializations},
               {"flag_and_address_spill_instructions", stats.flag_and_address_spills},
               {"removed_instructions", stats.removed_instructions},
               {"scratch_bytes_per_thread", stats.scratch_bytes},
               {"frame_bytes", stats.frame_bytes},
               {"alloc_microseconds", std::round(summary.alloc_microseconds * 10) / 10},
               {"verified", summary.verified},
               {"estimate", summary.input.from_visa},
               {"relocations", relocations}});
}

std::string DebugInfoJson(const AllocSummary& summary) {
  const visa::Kernel& output = summary.allocation.kernel;
  Json variables = Json::array();
  visa::VarId current;
  for (const regalloc::Location& location : LocationsInOutput(summary.allocation.insight, output)) {
    if (std::exchange(current, location.span.variable) != location.span.variable) {
      variables.push_back({{"name", summary.input.NameOf(current)},
                           {"size_bytes", summary.input.variables[current].size_bytes},
                           {"locations", Json::array()}});
    }
    variables.back()["locations"].push_back(Describe(location, output.grf_bytes()));
  }
  Json inserted = Json::array();
  for (const visa::InstId id : output.instructions.ids()) {
    const visa::Instruction& inst = output.instructions[id];
    if (!inst.inserted()) continue;
    inserted.push_back({{"instruction", id.index()},
                        {"role", NameOf(inst.role)},
                        {"input_instruction", inst.origin.index()},
                        {"input_line", inst.line},
                        {"source_id", inst.source_id < 0 ? Json() : Json(inst.source_id)}});
  }
  return Line({{"name", summary.name}, {"variables", variables}, {"inserted", inserted}});
}

}  // namespace spillway::tools
