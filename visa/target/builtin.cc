#include "visa/target/builtin.h"

#include <string>
#include <utility>

#include "visa/support/status.h"
#include "visa/target/gfx10.h"
#include "visa/target/platforms.h"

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
  int address_words = 16;
};

// The stall is our own assumption.
constexpr int kDpasFactorGrfs = 8;
constexpr int kDpasStall = 2;

constexpr ReadGeometry Bundles(int bank_divisor, int bundle_divisor, int bundles, int second_half_bundles) {
  return {StallRule::kBundle, bank_divisor, 2, bundle_divisor, bundles, second_half_bundles, 1,
          kDpasFactorGrfs,    kDpasStall};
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
      {"address", "a0.", 16, always(shape.address_words), 0, Halves::kNone, {}, {}},
      {"accumulator", "acc", 8 * shape.grf_bytes, accumulators, 0, Halves::kNone, {}, {}},
  };
}

void AddClasses(const IntelShape& shape, TargetDescription& target) {
  const auto always = [&](int value) { return std::vector<int>(shape.modes.size(), value); };
  const int row = 8 * shape.grf_bytes;
  std::vector<int> whole_file;
  whole_file.reserve(shape.modes.size());
  for (const GrfMode& mode : shape.modes) whole_file.push_back(mode.grfs * row);
  target.classes = {
      {"General", whole_file, {"grf"}, 1, false, {"Row", "RowPair"}, {}},
      {"RowPair", always(2 * row), {"grf"}, 1, false, {}, {{"low", "Row"}, {"high", "Row"}}},
      {"Row", always(row), {"grf"}, 1, false, {}, {{"element", "Scalar"}}},
      {"Scalar", always(64), {"grf"}, 1, true, {}, {}},
      {"Flag", always(32), {"flag"}, 1, false, {}, {{"low", "FlagHalf"}, {"high", "FlagHalf"}}},
      {"FlagHalf", always(16), {"flag"}, 1, false, {}, {}},
      {"Address", always(16 * shape.address_words), {"address"}, 1, false, {"Descriptor"}, {}},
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
  rules.workarounds = {Workaround::kClearAccumulatorAtEnd, Workaround::kNopAfterEnd, Workaround::kCselBeforeDivergence};
  rules.driver_options = "-enablePreemption -noMaskWA";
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

IntelRules XeHpgRules() {
  IntelRules rules = SurfaceScratch("12p71");
  rules.hword_write_obeys_mask = true;
  rules.fused_eus = true;
  rules.has_int64 = false;
  rules.driver_options = "-enablePreemption";
  return rules;
}

TargetDescription Dg2() {
  IntelRules rules = XeHpgRules();
  rules.workarounds = {Workaround::kNopAfterEnd, Workaround::kCselBeforeEnd};
  return Intel({"DG2", 32, 2, TwoModes(), Bundles(2, 4, 16, 16)}, rules);
}

IntelRules XeLpgRules() {
  IntelRules rules = XeHpgRules();
  rules.send_may_overlap = false;
  rules.workarounds = {Workaround::kUnmaskedResponses};
  rules.driver_options += " -noSendSrcDstOverlap";
  rules.g4_has_driver_options = true;
  return rules;
}

TargetDescription Mtl() {
  IntelRules rules = XeLpgRules();
  rules.workarounds.push_back(Workaround::kCselBeforeEnd);
  rules.has_dpas = false;
  return Intel({"MTL", 32, 2, TwoModes(), Bundles(2, 4, 16, 16)}, rules);
}

TargetDescription Arl() { return Intel({"ARL", 32, 2, TwoModes(), Bundles(2, 4, 8, 8)}, XeLpgRules()); }

TargetDescription XeHpc(const std::string& name, ReadGeometry reads) {
  IntelRules rules = SurfaceScratch("12p72");
  rules.send_may_overlap = false;
  rules.workarounds = {Workaround::kClearAccumulatorAtEnd, Workaround::kNopAfterEnd};
  rules.driver_options = "-preserver0 -noSendSrcDstOverlap";
  return Intel({name, 64, 4, TwoModes(), reads}, rules);
}

constexpr ReadGeometry kPvcXtReads = Bundles(1, 2, 16, 16);
constexpr ReadGeometry kXe2Reads = Bundles(1, 2, 8, 16);

TargetDescription Pvc() { return XeHpc("PVC", Bundles(2, 4, 16, 16)); }
TargetDescription PvcXt() { return XeHpc("PVCXT", kPvcXtReads); }

IntelRules Xe2Rules(std::string assembler_platform) {
  IntelRules rules = SurfaceScratch(std::move(assembler_platform));
  rules.messages = {Message::kLsc};
  rules.lsc_immediate_offsets = true;
  rules.lsc_needs_exbso = false;
  rules.driver_options = "-enablePreemptionR0Only";
  return rules;
}

TargetDescription Xe2() { return Intel({"XE2", 64, 4, TwoModes(), kXe2Reads}, Xe2Rules("xe2")); }

IntelRules Xe3Rules(std::string assembler_platform) {
  IntelRules rules = Xe2Rules(std::move(assembler_platform));
  rules.eot_grfs = 0;
  rules.has_kernel_arguments = true;
  rules.driver_options = "-enablePreemption";
  return rules;
}

// `small_threads` is for the modes below 128 GRFs.
std::vector<GrfMode> Xe3Modes(int small_threads, std::initializer_list<GrfMode> more = {}) {
  std::vector<GrfMode> modes = {{32, small_threads, 4},
                                {64, small_threads, 4},
                                {96, small_threads, 4},
                                {128, 8, 4},
                                {160, 6, 4},
                                {192, 5, 4},
                                {256, 4, 8}};
  modes.insert(modes.end(), more);
  return modes;
}

TargetDescription Xe3() { return Intel({"XE3", 64, 4, Xe3Modes(10), kXe2Reads}, Xe3Rules("xe3")); }

TargetDescription Xe3p(const std::string& name, std::vector<GrfMode> modes, std::string assembler_platform) {
  IntelRules rules = Xe3Rules(std::move(assembler_platform));
  rules.max_scratch_bytes = 16 * kKilobyte * kKilobyte;
  rules.has_sendg = true;
  rules.operand_grfs = 4;
  rules.null_grf = 511;
  rules.driver_options += " -enableEfficient64b";
  rules.g4_has_driver_options = true;
  return Intel({name, 64, 4, std::move(modes), kXe2Reads, /*address_words=*/32}, rules);
}

TargetDescription Cri() { return Xe3p("XE3P_CRI", Xe3Modes(8, {{512, 4, 8}}), "xe3pxpc"); }
TargetDescription Nvl() { return Xe3p("NVL", Xe3Modes(10, {{320, 3, 8}, {448, 2, 8}, {512, 2, 8}}), "xe3pxpc"); }

constexpr auto kBuiltinTargets =
    std::to_array<std::pair<std::string_view, TargetDescription (*)()>>({{"TGLLP", Tgllp},
                                                                         {"DG2", Dg2},
                                                                         {"MTL", Mtl},
                                                                         {"ARL", Arl},
                                                                         {"PVC", Pvc},
                                                                         {"PVCXT", PvcXt},
                                                                         {"XE2", Xe2},
                                                                         {"XE3", Xe3},
                                                                         {"XE3P_CRI", Cri},
                                                                         {"NVL", Nvl},
                                                                         {"GFX10", Gfx10Description}});

absl::StatusOr<TargetDescription> Describe(std::string_view given, bool partial_int64) {
  const std::string_view name = TargetNamed(given);
  if (name == "PVC" && partial_int64) return XeHpc("PVC", kPvcXtReads);
  for (const auto& [own, describe] : kBuiltinTargets) {
    if (own == name) return describe();
  }
  return BadInput("unknown platform '", given,
                  "'; the built-in ones are these, with their other names:", ListPlatformNames());
}

}  // namespace

std::vector<std::string_view> BuiltinTargetNames() {
  std::vector<std::string_view> names;
  names.reserve(kBuiltinTargets.size());
  for (const auto& target : kBuiltinTargets) names.push_back(target.first);
  return names;
}

absl::StatusOr<TargetDescription> BuiltinDescription(std::string_view name) { return Describe(name, false); }

absl::StatusOr<std::shared_ptr<const Target>> BuiltinTarget(std::string_view name, bool partial_int64) {
  SPILLWAY_ASSIGN_OR_RETURN(TargetDescription description, Describe(name, partial_int64));
  return Target::Create(std::move(description));
}

}  // namespace spillway::visa
