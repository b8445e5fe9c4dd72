#include "spill/problem/code.h"

namespace spillway::spill {

void Code::Reset(const visa::Target& target, const host::Problem& problem) {
  target_ = &target;
  problem_ = &problem;
  variables_ = Count(problem.variables);
  instructions_ = Count(problem.instructions);
  operands_ = Count(problem.operands);
  added_variables_.clear();
  added_instructions_.clear();
  added_operands_.clear();
  facts_.Clear();
  facts_.Reserve(variables_ + variables_ / 16);
  for (const host::Variable& variable : problem.variables) facts_.Add(spill::FactsOf(target, mode(), variable));
}

VarId Code::AddVariable(const host::Variable& variable) {
  added_variables_.push_back(variable);
  return facts_.Add(spill::FactsOf(*target_, mode(), variable));
}

InstId Code::AddInstruction(const std::optional<host::Operand>& operand) {
  added_instructions_.push_back({operand_count()});
  if (operand) added_operands_.push_back(*operand);
  return InstId(instructions_ + Count(added_instructions_) - 1);
}

}  // namespace spillway::spill
