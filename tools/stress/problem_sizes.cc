#include "tools/stress/problem_sizes.h"

#include <algorithm>

#include "spill/problem/classes.h"
#include "spill/problem/expansion.h"
#include "spill/problem/machine_access.h"
#include "visa/support/id.h"

namespace spillway::stress {
namespace {

int ModeIn(const visa::TargetDescription& description, const host::Problem& problem) {
  return problem.mode == host::kNone ? description.default_mode : problem.mode;
}

}  // namespace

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
  return {file, variable.size_bytes != 0 ? variable.size_bytes : bits / 8,
          std::max(facts.alignment, 8 * variable.alignment_bytes / target.description().files[file].register_bits),
          variable.channels == host::Channels::kDefault ? described.uniform : variable.channels == host::Channels::kAll,
          target.FactsOf(facts.bank).copy_cost >= 0};
}

bool MayRunPartly(const host::Machine& machine, const host::Problem& problem) {
  return spill::HasChannels(host::MachineAccess::Of(machine), problem);
}

int EndOfBlock(const host::Problem& problem, int block) {
  return block + 1 < Count(problem.blocks) ? problem.blocks[block + 1].first_instruction : Count(problem.instructions);
}

int EndOfInstruction(const host::Problem& problem, int instruction) {
  return problem.instructions[instruction].first_operand + Count(spill::OperandsOf(problem, instruction));
}

}  // namespace spillway::stress
