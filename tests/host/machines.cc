#include "tests/host/machines.h"

#include <array>

#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

constexpr std::string_view kScalarMachine = R"({
  "version": 1, "name": "scalar", "generation": "scalar", "modes": [{"name": "only", "threads": 1}],
  "files": [
    {"name": "int", "prefix": "r", "register_bits": 32, "registers": [24]},
    {"name": "float", "prefix": "d", "register_bits": 64, "registers": [12]},
    {"name": "cond", "prefix": "c", "register_bits": 8, "registers": [4]}],
  "classes": [
    {"name": "Word", "files": ["int"], "bits": [32]},
    {"name": "Pair", "files": ["int"], "bits": [64], "alignment": 2},
    {"name": "Double", "files": ["float"], "bits": [64]},
    {"name": "Cond", "files": ["cond"], "bits": [8]}],
  "banks": [
    {"name": "INT", "file": "int", "roots": ["Word", "Pair"], "spills_to": "memory"},
    {"name": "FLOAT", "file": "float", "roots": ["Double"], "spills_to": "memory"},
    {"name": "COND", "file": "cond", "roots": ["Cond"], "spills_to": "INT"}],
  "transfers": [
    {"from": "INT", "to": "INT", "method": "move", "cost": 1},
    {"from": "FLOAT", "to": "FLOAT", "method": "move", "cost": 1},
    {"from": "INT", "to": "memory", "method": "message", "cost": 4},
    {"from": "memory", "to": "INT", "method": "message", "cost": 4},
    {"from": "FLOAT", "to": "memory", "method": "message", "cost": 6},
    {"from": "memory", "to": "FLOAT", "method": "message", "cost": 6},
    {"from": "COND", "to": "INT", "method": "move", "cost": 2},
    {"from": "INT", "to": "COND", "method": "move", "cost": 2}]
})";

}  // namespace

const host::Machine& MachineOf(MachineKind kind) {
  static const std::array kMachines = {Must(host::Machine::Builtin("DG2")), Must(host::Machine::Builtin("GFX10")),
                                       Must(host::Machine::FromJson(kScalarMachine))};
  return kMachines[static_cast<int>(kind)];
}

}  // namespace spillway::testing
