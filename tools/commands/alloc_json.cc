#include "tools/commands/alloc_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "visa/asm/assembly.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using Json = nlohmann::ordered_json;

std::string Line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json Describe(const Location& location, int grf_bytes) {
  using Kind = Location::Kind;
  Json json = {{"first_instruction", location.instructions.begin},
               {"end_instruction", location.instructions.end},
               {"variable_offset_bytes", location.variable_byte},
               {"size_bytes", location.size_bytes}};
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
    json["register"] = PrintRegister(static_cast<visa::File>(location.file), location.byte,
                                     location.file == File::kGrf ? visa::Type::kUB : visa::Type::kUW, grf_bytes);
  }
  return json;
}

}  // namespace

std::string SummaryJson(const AllocSummary& summary) {
  const Result& result = summary.result;
  const Kernel& input = result.input();
  const Statistics& stats = result.statistics();
  const std::optional<int> header = result.spill_header_grf();
  Json relocations = Json::array();
  for (const Relocation& each : summary.relocations) {
    relocations.push_back({{"kind", NameOf(static_cast<visa::RelocationKind>(each.kind))},
                           {"symbol", each.symbol},
                           {"instruction", each.instruction},
                           {"line", each.line}});
  }
  return Line({{"name", summary.name},
               {"kernel", input.name()},
               {"platform", input.target().name()},
               {"mode_grfs", input.grf_count()},
               {"simd_channels", input.simd_size()},
               {"input_instructions", input.instruction_count()},
               {"output_instructions", result.output().instruction_count()},
               {"peak_pressure_grfs", stats.peak_pressure_grfs},
               {"available_grfs", stats.available_grfs},
               {"spill_messages", stats.spills},
               {"fill_messages", stats.fills},
               {"weighted_traffic_rows", stats.weighted_rows},
               {"weighted_traffic_messages", stats.weighted_messages},
               {"estimated_cycles", summary.estimated_cycles},
               {"move_instructions", stats.moves},
               {"remat_instructions", stats.rematerializations},
               {"flag_and_address_spill_instructions", stats.flag_and_address_spills},
               {"removed_instructions", stats.removed_instructions},
               {"scratch_bytes_per_thread", result.scratch_bytes()},
               {"frame_bytes", result.frame_bytes()},
               {"reserved_grfs", result.reserved_grfs()},
               {"spill_header_grf", header ? Json(*header) : Json()},
               {"alloc_microseconds", std::round(summary.alloc_microseconds * 10) / 10},
               {"verified", summary.verified},
               {"estimate", input.from_visa()},
               {"relocations", relocations}});
}

std::string DebugInfoJson(const AllocSummary& summary) {
  const Kernel& input = summary.result.input();
  const int grf_bytes = input.target().grf_bytes();
  Json variables = Json::array();
  for (const Variable variable : input.Variables()) {
    Json locations = Json::array();
    for (const Location& location : summary.result.LocationsOf(variable))
      locations.push_back(Describe(location, grf_bytes));
    if (locations.empty()) continue;
    variables.push_back({{"name", input.NameOf(variable)},
                         {"size_bytes", input.SizeOf(variable)},
                         {"locations", std::move(locations)}});
  }
  Json inserted = Json::array();
  const std::vector<Instruction> code = summary.result.Instructions();
  for (int index = 0; index < Count(code); ++index) {
    const Instruction& inst = code[index];
    if (inst.role == Role::kSource) continue;
    inserted.push_back({{"instruction", index},
                        {"role", NameOf(static_cast<visa::Role>(inst.role))},
                        {"input_instruction", inst.input_instruction},
                        {"input_line", inst.input_line},
                        {"source_id", inst.tag == kNoTag ? Json() : Json(inst.tag)}});
  }
  return Line({{"name", summary.name}, {"variables", variables}, {"inserted", inserted}});
}

}  // namespace spillway::tools
