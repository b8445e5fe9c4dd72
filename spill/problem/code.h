// The variables, instructions and operands of a problem, followed by those that spilling one file into another adds.
// The host's own are read in place.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "spill/problem/classes.h"
#include "visa/support/id.h"

namespace spillway::spill {

using host::Effect;
using VarId = Id<struct ProblemVarTag>;
using InstId = Id<struct ProblemInstTag>;
using OperandId = Id<struct OperandTag>;

// The rows of all variables are numbered together. Fixed variables share the numbers of their file's registers.
struct VariableRows {
  int first = 0;
  int first_unit = 0;  // within those rows; 0 unless it is fixed
  int units = 0;
  int16_t file = 0;
  uint8_t shift = 0;  // from units to rows

  int count() const { return ((units - 1) >> shift) + 1; }
};

// All that most passes ask about an operand.
struct RowUse {
  VarId variable;
  int first = 0;
  int16_t count = 0;
  int16_t file = 0;
  Effect effect = Effect::kRead;
};

class Code {
 public:
  // The problem must be valid, and outlive the use of this.
  void Reset(const visa::Target& target, const host::Problem& problem);

  const visa::Target& target() const { return *target_; }
  const host::Problem& problem() const { return *problem_; }
  bool has_channels() const { return has_channels_; }
  int mode() const { return mode_; }

  IdRange<VarId> variables() const { return facts_.ids(); }
  std::span<const VarId> VariablesIn(int file) const { return files_[file].variables; }
  // Whether one of them is always to be spilled.
  bool Forces(int file) const { return files_[file].forces; }
  int operand_count() const { return uses_.size(); }
  int row_count() const { return row_count_; }
  bool IsAdded(VarId id) const { return id.index() >= variables_; }
  bool IsAdded(InstId id) const { return id.index() >= instructions_; }

  const VariableFacts& FactsOf(VarId id) const { return facts_[id]; }
  const VariableRows& RowsOf(VarId id) const { return rows_[id]; }
  const RowUse& UseOf(OperandId id) const { return uses_[id]; }
  std::span<const RowUse> UsesOf(InstId id) const {
    const IdRange<OperandId> ids = OperandsOf(id);
    return {uses_.begin() + ids.first.index(), uses_.begin() + ids.last.index()};
  }
  // Of the host's own.
  const host::Operand* OperandsFrom(InstId id) const { return problem_->operands.data() + first_operands_[id].index(); }
  const host::Variable& operator[](VarId id) const {
    return IsAdded(id) ? added_variables_[id.index() - variables_] : problem_->variables[id.index()];
  }
  const host::Instruction& operator[](InstId id) const {
    return IsAdded(id) ? added_instruction_ : problem_->instructions[id.index()];
  }
  const host::Operand& operator[](OperandId id) const {
    return id.index() >= operands_ ? added_operands_[id.index() - operands_] : problem_->operands[id.index()];
  }
  IdRange<OperandId> OperandsOf(InstId id) const { return {first_operands_[id], first_operands_[id.next()]}; }
  // Whether the operand is for every channel, active or not.
  bool IsUnmasked(const host::Operand& operand) const {
    if (operand.channels != host::Channels::kDefault) return operand.channels == host::Channels::kAll;
    return !has_channels_ || facts_[VarId(operand.variable)].follows_thread;
  }

  // False only if the instruction has no operand in the file. It spares the small files a look at every operand.
  bool MayName(InstId id, int file) const { return (files_named_[id] & BitOfFile(file)) != 0; }

  const std::vector<host::Variable>& added_variables() const { return added_variables_; }
  VarId AddVariable(const host::Variable& variable);
  InstId AddInstruction(const std::optional<host::Operand>& operand);

 private:
  struct File {
    std::vector<VarId> variables;
    int first_row = 0;
    int units_per_byte = 1;
    uint8_t shift = 0;
    bool forces = false;
  };

  static unsigned BitOfFile(int file) { return 1U << (file & 7); }
  void ResetFiles();
  VarId Describe(const host::Variable& variable);
  void Describe(const host::Operand& operand, RowUse& use) const;

  const visa::Target* target_ = nullptr;
  const host::Problem* problem_ = nullptr;
  bool has_channels_ = true;
  int mode_ = 0;
  // How many the host gave.
  int variables_ = 0;
  int instructions_ = 0;
  int operands_ = 0;
  int row_count_ = 0;
  std::vector<File> files_;
  IdVector<VarId, VariableFacts> facts_;
  IdVector<VarId, VariableRows> rows_;
  IdVector<OperandId, RowUse> uses_;
  IdVector<InstId, OperandId> first_operands_;  // and one more, for the end
  IdVector<InstId, uint8_t> files_named_;
  std::vector<host::Variable> added_variables_;
  std::vector<host::Operand> added_operands_;
  host::Instruction added_instruction_;  // they are all alike but for their operands
};

}  // namespace spillway::spill
