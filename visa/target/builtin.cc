#include "visa/target/builtin.h"

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "visa/support/status.h"
#include "visa/target/gfx10.h"

namespace spillway::visa {
namespace {

constexpr int kKilobyte = 1024;
// A scratch message against a move, for each register. Only the ratio matters.
constexpr int kMessageCost = 16;

struct GrfMode {
  int grfs;
  int threads;
  int accumulators;
};

struct IntelShape {
  std::string name;
  int grf_bytes;
  int flags;
  std::vector<GrfMode> modes;
  ReadGeometry reads;
};

constexpr ReadGeometry Bundles(int bank_divisor, int bundle_divisor, int bundles, int second_half_bundles) {
  return {StallRule::kBundle, bank_divisor, 2, bundle_divisor, bundles, second_half_bundles, 1};
}

void AddFiles(const IntelShape& shape, TargetDescription& target) {
  std::vector<int> grfs;
  std::vector<int> accumulators;
  for (const GrfMode& mode : shape.modes) {
    if (mode.grfs == 128) target.default_mode = Count(target.modes);
    target.modes.push_back({Concat(mode.grfs, " GRFs"), mode.threads});
    grfs.push_back(mode.grfs);
    accumulators.push_back(mode.accumulators);
  }
  const auto always = [&](int value) { return std::vector<int>(shape.modes.size(), value); };
  const NamedRegister null{"null", /*constant=*/true, /*artificial=*/false, {{"*", 0}}};
  target.files = {
      {"grf", "r", 8 * shape.grf_bytes, grfs, 0, Halves::kNone, shape.reads, {null}},
      {"flag", "f", 32, always(shape.flags), 0, Halves::kLowAndHigh, {}, {}},
      {"address", "a0.", 16, always(16), 0, Halves::kNone, {}, {}},
      {"accumulator", "acc", 8 * shape.grf_bytes, accumulators, 0, Halves::kNone, {}, {}},
  };
}

void AddClasses(const IntelShape& shape, TargetDescription& target) {
  const auto always = [&](int value) { return std::vector<int>(shape.modes.size(), value); };
  const int row = 8 * shape.grf_bytes;
  std::vector<int> whole_file;
  for (const GrfMode& mode : shape.modes) whole_file.push_back(mode.grfs * row);
  target.classes = {
      {"General", whole_file, {"grf"}, 1, false, {"Row", "RowPair"}, {}},
      {"RowPair", always(2 * row), {"grf"}, 1, false, {}, {{"low", "Row"}, {"high", "Row"}}},
      {"Row", always(row), {"grf"}, 1, false, {}, {{"element", "Scalar"}}},
      {"Scalar", always(64), {"grf"}, 1, true, {}, {}},
      {"Flag", always(32), {"flag"}, 1, false, {}, {{"low", "FlagHalf"}, {"high", "FlagHalf"}}},
      {"FlagHalf", always(16), {"flag"}, 1, false, {}, {}},
      {"Address", always(256), {"address"}, 1, false, {"Descriptor"}, {}},
      {"Descriptor", always(32), {"address"}, 2, true, {}, {}},
      {"Accumulator", always(row), {"accumulator"}, 1, false, {}, {}},
  };
}

void AddBanks(const IntelRules& rules, TargetDescription& target) {
  const Latencies& latencies = rules.latencies;
  const int message = rules.messages.front() == Message::kLsc ? latencies.lsc : latencies.data_port;
  const std::string memory(kMemoryBank);
  target.banks = {
      {"GRF", "grf", {"General"}, {}, memory},
      {"FLAG", "flag", {"Flag"}, {}, "GRF"},
      {"ADDRESS", "address", {"Address"}, {}, "GRF"},
      {"ACC", "accumulator", {"Accumulator"}, {}, ""},
  };
  target.transfers = {{"GRF", memory, TransferMethod::kMessage, kMessageCost, message},
                      {memory, "GRF", TransferMethod::kMessage, kMessageCost, message},
                      {"GRF", "GRF", TransferMethod::kMove, 1, latencies.alu}};
  for (const char* bank : {"FLAG", "ADDRESS", "ACC"}) {
    target.transfers.push_back({bank, "GRF", TransferMethod::kMove, 1, latencies.alu});
    target.transfers.push_back({"GRF", bank, TransferMethod::kMove, 1, latencies.flag});
  }
  target.transfers.push_back({"FLAG", "FLAG", TransferMethod::kMove, 1, latencies.flag});
}

TargetDescription Intel(const IntelShape& shape, IntelRules rules) {
  TargetDescription target;
  target.name = target.generation = shape.name;
  AddFiles(shape, target);
  AddClasses(shape, target);
  AddBanks(rules, target);
  rules.general_class = "General";
  rules.flag_class = "Flag";
  rules.address_class = "Address";
  rules.native_simd = shape.grf_bytes / 4;
  target.intel = std::move(rules);
  return target;
}

TargetDescription Tgllp() {
  IntelRules rules;
  rules.messages = {Message::kHword, Message::kOword};
  rules.hword_write_obeys_mask = true;
  rules.max_scratch_bytes = 2048 * kKilobyte;
  rules.eot_grfs = 16;
  rules.fused_eus = true;
  rules.has_int64 = false;
  rules.stack_unit_bytes = 16;
  rules.assembler_platform = "12p1";
  return Intel({"TGLLP", 32, 2, {{128, 7, 2}}, Bundles(1, 2, 8, 8)}, rules);
}

IntelRules SurfaceScratch(std::string assembler_platform) {
  IntelRules rules;
  rules.messages = {Message::kHword, Message::kLsc};
  rules.lsc_needs_exbso = true;
  rules.max_scratch_bytes = 256 * kKilobyte;
  rules.eot_grfs = 16;
  rules.assembler_platform = std::move(assembler_platform);
  return rules;
}

std::vector<GrfMode> TwoModes() { return {{128, 8, 4}, {256, 4, 8}}; }

TargetDescription Dg2() {
  IntelRules rules = SurfaceScratch("12p71");
  rules.hword_write_obeys_mask = true;
  rules.fused_eus = true;
  rules.has_int64 = false;
  return Intel({"DG2", 32, 2, TwoModes(), Bundles(2, 4, 16, 16)}, rules);
}

TargetDescription Pvc(const std::string& name, bool xt_banks) {
  IntelRules rules = SurfaceScratch("12p72");
  rules.send_may_overlap = false;
  return Intel({name, 64, 4, TwoModes(), xt_banks ? Bundles(1, 2, 16, 16) : Bundles(2, 4, 16, 16)}, rules);
}

TargetDescription Xe2OrLater(const std::string& name, std::vector<GrfMode> modes, int eot_grfs) {
  IntelRules rules = SurfaceScratch(absl::AsciiStrToLower(name));
  rules.messages = {Message::kLsc};
  rules.lsc_immediate_offsets = true;
  rules.lsc_needs_exbso = false;
  rules.eot_grfs = eot_grfs;
  return Intel({name, 64, 4, std::move(modes), Bundles(1, 2, 8, 16)}, rules);
}

absl::StatusOr<TargetDescription> Describe(std::string_view given, bool partial_int64) {
  const std::string name = absl::AsciiStrToUpper(ToAbsl(given));
  if (name == "TGLLP") return Tgllp();
  if (name == "DG2") return Dg2();
  if (name == "PVC" || name == "PVCXT") return Pvc(name, partial_int64 || name == "PVCXT");
  if (name == "XE2") return Xe2OrLater(name, TwoModes(), 16);
  if (name == "XE3") {
    return Xe2OrLater(name, {{32, 10, 4}, {64, 10, 4}, {96, 10, 4}, {128, 8, 4}, {160, 6, 4}, {192, 5, 4}, {256, 4, 8}},
                      0);
  }
  if (name == "GFX10") return Gfx10Description();
  const auto append = [](std::string* out, std::string_view each) { out->append(each); };
  return BadInput("unknown platform '", given, "'; the built-in ones are ",
                  absl::StrJoin(BuiltinTargetNames(), ", ", append));
}

}  // namespace

std::vector<std::string_view> BuiltinTargetNames() { return {"TGLLP", "DG2", "PVC", "PVCXT", "XE2", "XE3", "GFX10"}; }

absl::StatusOr<TargetDescription> BuiltinDescription(std::string_view name) { return Describe(name, false); }

absl::StatusOr<std::shared_ptr<const Target>> BuiltinTarget(std::string_view name, bool partial_int64) {
  SPILLWAY_ASSIGN_OR_RETURN(TargetDescription description, Describe(name, partial_int64));
  return Target::Create(std::move(description));
}

}  // namespace spillway::visa
