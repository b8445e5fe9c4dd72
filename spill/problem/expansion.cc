#include "spill/problem/expansion.h"

#include <algorithm>

#include "spill/problem/culprit.h"
#include "visa/support/id.h"

namespace spillway::spill {

Expansion::Expansion(const visa::Target& target, const host::Problem& host)
    : target_(&target),
      host_(&host),
      problem_{.blocks = host.blocks,
               .edges = host.edges,
               .variables = host.variables,
               .files = host.files,
               .mode = host.mode,
               .skips_empty_blocks = host.skips_empty_blocks,
               .preferences = host.preferences} {}

int Expansion::AddTemporary(const host::Variable& variable, int holds) {
  held_.push_back(holds);
  return problem_.AddVariable(variable);
}

void Expansion::AddCopy(const host::Operand& source, const host::Operand& result) {
  problem_.AddInstruction(host::InstructionKind::kCopy, {source, result});
}

void Expansion::AddInstruction(const host::Instruction& instruction, std::span<const host::Operand> operands) {
  problem_.instructions.push_back(instruction);
  problem_.instructions.back().first_operand = Count(problem_.operands);
  problem_.operands.insert(problem_.operands.end(), operands.begin(), operands.end());
  firsts_.push_back(Count(problem_.instructions));
}

void Expansion::Finish() {
  for (host::Block& block : problem_.blocks) block.first_instruction = FirstOf(block.first_instruction);
}

int Expansion::OriginOf(int instruction) const {
  return static_cast<int>(std::ranges::upper_bound(firsts_, instruction) - firsts_.begin()) - 1;
}

int Expansion::HostVariableOf(int variable) const {
  return variable < Count(host_->variables) ? variable : held_[variable - Count(host_->variables)];
}

absl::Status Expansion::ForHost(const absl::Status& error) const {
  const auto [blame, cause] = BlameOf(error);
  if (blame.instruction == host::kNone && blame.variable == host::kNone) return error;
  return Blamed({OriginOf(blame.instruction), HostVariableOf(blame.variable), blame.file},
                absl::Status(error.code(), cause));
}

std::span<const host::Operand> OperandsOf(const host::Problem& problem, int instruction) {
  const int first = problem.instructions[instruction].first_operand;
  const bool is_last = instruction + 1 == Count(problem.instructions);
  const int end = is_last ? Count(problem.operands) : problem.instructions[instruction + 1].first_operand;
  return std::span(problem.operands).subspan(first, end - first);
}

}  // namespace spillway::spill
