// A problem with copies put before some of its instructions, in place of what the later phases need not know.
#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "spillway/answer.h"
#include "visa/target/target.h"

namespace spillway::spill {

// Each of the host's instructions becomes some copies and then itself. It keeps the order of its operands, and may get
// more at their end. A parallel copy loses them all.
class Expansion {
 public:
  // It starts with the host's variables and edges, and no code. The host's problem must be valid.
  Expansion(const visa::Target& target, const host::Problem& host);

  const visa::Target& target() const { return *target_; }
  const host::Problem& host() const { return *host_; }
  const host::Problem& problem() const { return problem_; }

  // Building. A temporary holds the bytes of one of the host's variables, if `holds` names one.
  int AddTemporary(const host::Variable& variable, int holds);
  void AddCopy(const host::Operand& source, const host::Operand& result);
  // The host's next instruction.
  void AddInstruction(const host::Instruction& instruction, std::span<const host::Operand> operands);
  host::Variable& VariableAt(int index) { return problem_.variables[index]; }
  void Finish();

  // These two take one of the host's instructions. Its copies start at the first, which also takes one past the last.
  int FirstOf(int instruction) const { return firsts_[instruction]; }
  int ItselfOf(int instruction) const { return firsts_[instruction + 1] - 1; }
  // The host's instruction that one of `problem` belongs to.
  int OriginOf(int instruction) const;
  int HostVariableOf(int variable) const;
  // The same error, in the host's numbers.
  absl::Status ForHost(const absl::Status& error) const;

 private:
  const visa::Target* target_;
  const host::Problem* host_;
  host::Problem problem_;
  std::vector<int> firsts_ = {0};
  std::vector<int> held_;  // by temporary
};

std::span<const host::Operand> OperandsOf(const host::Problem& problem, int instruction);

}  // namespace spillway::spill
