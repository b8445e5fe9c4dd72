#include "tests/host/machines.h"

#include <algorithm>
#include <array>

#include "spill/problem/machine_access.h"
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

int ModeIn(const visa::TargetDescription& description, const host::Problem& problem) {
  return problem.mode == host::kNone ? description.default_mode : problem.mode;
}

}  // namespace

const host::Machine& MachineOf(MachineKind kind) {
  static const std::array kMachines = {Must(host::Machine::Builtin("DG2")), Must(host::Machine::Builtin("GFX10")),
                                       Must(host::Machine::FromJson(kScalarMachine))};
  return kMachines[static_cast<int>(kind)];
}

std::vector<FileSizes> SizesOfFiles(const host::Machine& machine, const host::Problem& problem) {
  const visa::TargetDescription& description = host::MachineAccess::Of(machine).description();
  std::vector<FileSizes> files(description.files.size());
  for (const host::FileSettings& settings : problem.files) files[settings.file].settings = settings;
  for (int index = 0; index < Count(files); ++index) {
    FileSizes& file = files[index];
    const int whole = description.files[index].register_bits / 8;
    file.register_bytes = file.settings.register_bytes != 0 ? file.settings.register_bytes : whole;
    file.registers = description.files[index].registers[ModeIn(description, problem)] * whole / file.register_bytes;
    file.unit_bits = file.settings.counts_bits ? 1 : 8;
  }
  return files;
}

VariableSizes SizesOf(const host::Machine& machine, const host::Problem& problem, const host::Variable& variable) {
  const visa::Target& target = host::MachineAccess::Of(machine);
  const visa::ClassDescription& described = target.description().classes[variable.register_class];
  const visa::ClassFacts& facts = target.FactsOf(visa::ClassId(variable.register_class));
  const int file = target.FactsOf(facts.bank).file;
  const int bits = described.bits[ModeIn(target.description(), problem)];
  return {
      file, variable.size_bytes != 0 ? variable.size_bytes : bits / 8,
      std::max(facts.alignment, 8 * variable.alignment_bytes / target.description().files[file].register_bits),
      variable.channels == host::Channels::kDefault ? described.uniform : variable.channels == host::Channels::kAll};
}

int EndOfBlock(const host::Problem& problem, int block) {
  return block + 1 < Count(problem.blocks) ? problem.blocks[block + 1].first_instruction : Count(problem.instructions);
}

int EndOfInstruction(const host::Problem& problem, int instruction) {
  const int next = instruction + 1;
  return next < Count(problem.instructions) ? problem.instructions[next].first_operand : Count(problem.operands);
}

}  // namespace spillway::testing
