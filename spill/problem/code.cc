#include "spill/problem/code.h"

#include <algorithm>
#include <bit>

#include "spill/problem/files.h"

namespace spillway::spill {

void Code::Reset(const visa::Target& target, const host::Problem& problem) {
  target_ = &target;
  problem_ = &problem;
  has_channels_ = HasChannels(target, problem);
  mode_ = ModeOf(target, problem);
  variables_ = Count(problem.variables);
  instructions_ = Count(problem.instructions);
  operands_ = Count(problem.operands);
  added_variables_.clear();
  added_operands_.clear();
  ResetFiles();
  facts_.Clear();
  facts_.Reserve(variables_ + variables_ / 16);
  rows_.Clear();
  rows_.Reserve(variables_ + variables_ / 16);
  for (const host::Variable& variable : problem.variables) Describe(variable);
  uses_.Resize(operands_);
  files_named_.Resize(instructions_);
  first_operands_.Resize(instructions_ + 1);
  OperandId end = first_operands_.back() = OperandId(operands_);
  for (InstId id(instructions_ - 1); id.valid(); id = id.previous()) {
    const OperandId first = first_operands_[id] = OperandId(problem.instructions[id.index()].first_operand);
    unsigned files = 0;
    for (const OperandId each : IdRange<OperandId>{first, std::exchange(end, first)}) {
      Describe(problem.operands[each.index()], uses_[each]);
      files |= BitOfFile(uses_[each].file);
    }
    files_named_[id] = static_cast<uint8_t>(files);
  }
}

void Code::ResetFiles() {
  files_.resize(target_->description().files.size());
  row_count_ = 0;
  for (int index = 0; index < Count(files_); ++index) {
    File& file = files_[index];
    file.variables.clear();
    file.forces = false;
    file.first_row = std::exchange(row_count_, row_count_ + RowCountOf(*target_, *problem_, index));
    file.units_per_byte = SettingsOf(*problem_, index).counts_bits ? 8 : 1;
    const auto row_units = static_cast<unsigned>(file.units_per_byte * RowBytesOf(*target_, *problem_, index));
    file.shift = static_cast<uint8_t>(std::bit_width(std::max(1U, row_units) - 1));
  }
}

VarId Code::Describe(const host::Variable& variable) {
  const VariableFacts& facts = facts_.AddDefault() = spill::FactsOf(*target_, mode_, variable);
  File& file = files_[facts.file];
  VariableRows& rows = rows_.AddDefault();
  rows.first = row_count_;
  rows.units = file.units_per_byte * facts.size_bytes;
  rows.file = static_cast<int16_t>(facts.file);
  rows.shift = file.shift;
  if (variable.fixed_byte == host::kNone) {
    row_count_ += rows.count();
  } else {
    rows.first = file.first_row;
    rows.first_unit = file.units_per_byte * variable.fixed_byte;
  }
  file.forces |= variable.spilling == host::Spilling::kAlways;
  return file.variables.emplace_back(facts_.next_id().previous());
}

void Code::Describe(const host::Operand& operand, RowUse& use) const {
  const VariableRows& rows = rows_[VarId(operand.variable)];
  const int first = (rows.first_unit + operand.offset) >> rows.shift;
  const int end = rows.first_unit + (operand.size != 0 ? operand.offset + operand.size : rows.units);
  use.variable = VarId(operand.variable);
  use.first = rows.first + first;
  use.count = static_cast<int16_t>(((end - 1) >> rows.shift) - first + 1);
  use.file = rows.file;
  use.effect = operand.effect;
}

VarId Code::AddVariable(const host::Variable& variable) {
  added_variables_.push_back(variable);
  return Describe(variable);
}

InstId Code::AddInstruction(const std::optional<host::Operand>& operand) {
  if (operand) Describe(added_operands_.emplace_back(*operand), uses_.AddDefault());
  first_operands_.Add(uses_.next_id());
  return files_named_.Add(static_cast<uint8_t>(operand ? BitOfFile(uses_.back().file) : 0));
}

}  // namespace spillway::spill
