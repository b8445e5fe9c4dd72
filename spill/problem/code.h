// The variables, instructions and operands of a problem, followed by those that spilling one file into another adds.
// The host's own are read in place.
#pragma once

#include <optional>
#include <vector>

#include "spill/problem/classes.h"
#include "visa/support/id.h"

namespace spillway::spill {

using VarId = Id<struct ProblemVarTag>;
using InstId = Id<struct ProblemInstTag>;
using OperandId = Id<struct OperandTag>;

class Code {
 public:
  // The problem must be valid, and outlive the use of this.
  void Reset(const visa::Target& target, const host::Problem& problem);

  const visa::Target& target() const { return *target_; }
  const host::Problem& problem() const { return *problem_; }
  bool has_channels() const { return has_channels_; }
  int mode() const { return ModeOf(*target_, *problem_); }

  IdRange<VarId> variables() const { return facts_.ids(); }
  int operand_count() const { return operands_ + Count(added_operands_); }
  bool IsAdded(VarId id) const { return id.index() >= variables_; }
  bool IsAdded(InstId id) const { return id.index() >= instructions_; }

  const VariableFacts& FactsOf(VarId id) const { return facts_[id]; }
  const host::Variable& operator[](VarId id) const {
    return IsAdded(id) ? added_variables_[id.index() - variables_] : problem_->variables[id.index()];
  }
  const host::Instruction& operator[](InstId id) const {
    return IsAdded(id) ? added_instructions_[id.index() - instructions_] : problem_->instructions[id.index()];
  }
  const host::Operand& operator[](OperandId id) const {
    return id.index() >= operands_ ? added_operands_[id.index() - operands_] : problem_->operands[id.index()];
  }
  IdRange<OperandId> OperandsOf(InstId id) const {
    const int next = id.index() + 1;
    const int end = next == instructions_                                ? operands_
                    : next == instructions_ + Count(added_instructions_) ? operand_count()
                                                                         : (*this)[id.next()].first_operand;
    return {OperandId((*this)[id].first_operand), OperandId(end)};
  }

  // False only if the instruction has no operand in the file. It spares the small files a look at every operand.
  bool MayName(InstId id, int file) const { return (files_named_[id] & BitOfFile(file)) != 0; }

  const std::vector<host::Variable>& added_variables() const { return added_variables_; }
  VarId AddVariable(const host::Variable& variable);
  InstId AddInstruction(const std::optional<host::Operand>& operand);

 private:
  static uint8_t BitOfFile(int file) { return static_cast<uint8_t>(1 << file % 8); }

  const visa::Target* target_ = nullptr;
  const host::Problem* problem_ = nullptr;
  bool has_channels_ = true;
  // How many the host gave.
  int variables_ = 0;
  int instructions_ = 0;
  int operands_ = 0;
  IdVector<VarId, VariableFacts> facts_;
  IdVector<InstId, uint8_t> files_named_;
  std::vector<host::Variable> added_variables_;
  std::vector<host::Instruction> added_instructions_;
  std::vector<host::Operand> added_operands_;
};

}  // namespace spillway::spill
