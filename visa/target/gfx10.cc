#include "visa/target/gfx10.h"

#include <algorithm>
#include <string>
#include <vector>

#include "visa/support/strings.h"
#include "visa/target/target.h"

namespace spillway::visa {
namespace {

NamedRegister Fixed(const std::string& name, int encoding) { return {name, false, false, {{"*", encoding}}}; }
NamedRegister Constant(const std::string& name, int encoding) { return {name, true, false, {{"*", encoding}}}; }

std::vector<NamedRegister> SpecialScalars() {
  std::vector<NamedRegister> named = {
      Fixed("vcc_lo", 106),
      Fixed("vcc_hi", 107),
      Fixed("exec_lo", 126),
      Fixed("exec_hi", 127),
      {"m0", false, false, {{"*", 124}, {"GFX11", 125}}},
      {"null", true, false, {{"*", 125}, {"GFX11", 124}}},
      {"flat_scratch_lo", false, false, {{"CI", 104}, {"VI", 102}}},
      {"flat_scratch_hi", false, false, {{"CI", 105}, {"VI", 103}}},
      Constant("src_shared_base", 235),
      Constant("src_shared_limit", 236),
      Constant("src_private_base", 237),
      Constant("src_private_limit", 238),
      Fixed("src_pops_exiting_wave_id", 239),
      {"src_lds_direct", false, true, {{"*", 254}}},
  };
  for (int n = 0; n < 12; ++n) named.push_back({Concat("ttmp", n), false, false, {{"*", 108 + n}, {"VI", 112 + n}}});
  return named;
}

// The classes of one file, from 16 to 512 bits. The halves of each land in the class of half its size.
std::vector<std::string> AddTuples(const std::string& stem, const std::string& file, TargetDescription& target) {
  const bool scalar = file == "sgpr";
  std::vector<std::string> names;
  for (int bits = 16; bits <= 512; bits *= 2) {
    const int alignment = scalar ? std::clamp(bits / 32, 1, 4) : 1;
    ClassDescription tuple{Concat(stem, "_", bits), {bits, bits}, {file}, alignment, scalar, {}, {}};
    if (!names.empty()) tuple.sub_registers = {{"low", names.back()}};
    if (bits == 64) tuple.sub_registers.push_back({"low", scalar ? "VS_32" : "AV_32"});
    if (bits == 64 && file == "vgpr") tuple.sub_registers.push_back({"low", "VS_32"});
    names.push_back(tuple.name);
    target.classes.push_back(std::move(tuple));
  }
  return names;
}

void AddGfx10Banks(TargetDescription& target) {
  const std::string memory(kMemoryBank);
  target.banks = {
      {"AGPR", "agpr", AddTuples("AReg", "agpr", target), {}, "VGPR"},
      {"SGPR", "sgpr", AddTuples("SReg", "sgpr", target), {"SReg_1"}, "VGPR"},
      {"VCC", "sgpr", {"SReg_1"}, {}, "VGPR"},
      {"VGPR", "vgpr", AddTuples("VReg", "vgpr", target), {}, memory},
  };
  target.classes.push_back({"SReg_1", {32, 64}, {"sgpr"}, 1, false, {"SReg_32"}, {}});
  target.classes.push_back({"AV_32", {32, 32}, {"agpr", "vgpr"}, 1, false, {}, {}});
  target.classes.push_back({"VS_32", {32, 32}, {"sgpr", "vgpr"}, 1, false, {}, {}});
  target.resolution = {{"SReg_1", {}, 0, "VCC"},
                       {"", {"sgpr"}, 1, "VCC"},
                       {"", {"sgpr"}, 0, "SGPR"},
                       {"", {"agpr"}, 0, "AGPR"},
                       {"", {}, 0, "VGPR"}};
  using enum TransferMethod;
  target.transfers = {
      {"SGPR", "SGPR", kMove, 0},     {"VGPR", "VGPR", kMove, 0},          {"VCC", "VCC", kMove, 0},
      {"AGPR", "AGPR", kMove, 4},     {"SGPR", "VGPR", kMove, 1},          {"VGPR", "AGPR", kMove, 1},
      {"AGPR", "VGPR", kMove, 1},     {"VGPR", "SGPR", kReadFirstLane, 3}, {"VCC", "VGPR", kSelect, 1},
      {"VGPR", "VCC", kCompare, 1},   {"SGPR", "VCC", kCompare, 1},        {"VGPR", memory, kMessage, 16},
      {memory, "VGPR", kMessage, 16},
  };
}

}  // namespace

TargetDescription Gfx10Description() {
  TargetDescription target;
  target.name = target.generation = "GFX10";
  target.modes = {{"wave32", 20}, {"wave64", 20}};
  target.files = {
      {"vgpr", "v", 32, {256, 256}, 256, Halves::kLowAndHigh, {StallRule::kMaskOverlap, 1, 4, 1, 1, 1, 1}, {}},
      {"sgpr", "s", 32, {106, 106}, 0, Halves::kLow, {StallRule::kMaskOverlap, 2, 8, 1, 1, 1, 2}, SpecialScalars()},
      {"agpr", "a", 32, {256, 256}, 256, Halves::kLow, {}, {}},
  };
  AddGfx10Banks(target);
  return target;
}

}  // namespace spillway::visa
