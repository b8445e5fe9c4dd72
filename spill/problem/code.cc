#include "spill/problem/code.h"

namespace spillway::spill {

void Code::Reset(const visa::Target& target, const host::Problem& problem) {
  target_ = &target;
  problem_ = &problem;
  has_channels_ = HasChannels(target, problem);
  variables_ = Count(problem.variables);
  instructions_ = Count(problem.instructions);
  operands_ = Count(problem.operands);
  added_variables_.clear();
  added_instructions_.clear();
  added_operands_.clear();
  facts_.Clear();
  facts_.Reserve(variables_ + variables_ / 16);
  for (const host::Variable& variable : problem.variables) facts_.Add(spill::FactsOf(target, mode(), variable));
  files_named_.Assign(instructions_);
  const host::Operand* end = problem.operands.data() + operands_;
  for (InstId id(instructions_ - 1); id.valid(); id = id.previous()) {
    const host::Operand* const first = problem.operands.data() + problem.instructions[id.index()].first_operand;
    uint8_t files = 0;
    while (end != first) files |= BitOfFile(facts_[VarId((--end)->variable)].file);
    files_named_[id] = files;
  }
}

VarId Code::AddVariable(const host::Variable& variable) {
  added_variables_.push_back(variable);
  return facts_.Add(spill::FactsOf(*target_, mode(), variable));
}

InstId Code::AddInstruction(const std::optional<host::Operand>& operand) {
  added_instructions_.push_back({operand_count()});
  if (operand) added_operands_.push_back(*operand);
  return files_named_.Add(operand ? BitOfFile(facts_[VarId(operand->variable)].file) : uint8_t{0});
}

}  // namespace spillway::spill
