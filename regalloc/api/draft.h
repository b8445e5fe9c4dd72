// The kernel that a KernelBuilder is making, with its names, its labels and its first mistake.
//
// It refuses whatever the IR cannot represent. Everything else is left to visa::Validate, as for a kernel from text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "spillway/builder.h"
#include "visa/ir/kernel.h"
#include "visa/support/strings.h"

namespace spillway {

class KernelDraft {
 public:
  KernelDraft(const Target& machine, const KernelSettings& settings);

  visa::Kernel& kernel() { return kernel_; }
  uint32_t owner() const { return owner_; }
  Variable HandleOf(visa::VarId id) const { return {id.index(), owner_}; }

  // Keeps `cause` unless the condition holds or there was an earlier mistake. Returns the condition.
  bool Require(bool condition, std::string_view cause);
  bool RequireRange(std::string_view what, int64_t value, int64_t least, int64_t most);
  bool RequireType(Type type, bool may_be_vector);
  bool RequireVariable(Variable variable);
  // For a change to a declare. Null after a mistake.
  visa::Variable* RootOf(Variable variable);

  // An invalid handle after a mistake.
  Variable AddVariable(std::string_view name, visa::File file, Type type, int elements, int alignment_bytes);
  Label NewLabel(std::string_view name);
  void Place(Label label);
  // It holds the label's id until Finish.
  visa::Operand UseLabel(Label label);
  // The block that the next instruction goes into.
  visa::Block& OpenBlock();

  // Appends an instruction with no operands yet. Mistakes from here on are reported as its own.
  visa::Instruction& Start(Opcode opcode, int exec_size);
  // The same for an earlier one.
  visa::Instruction& Amend(int index);
  InstructionBuilder Last() { return {*this, kernel_.instructions.size() - 1}; }

  absl::StatusOr<visa::Kernel> Finish() const;

 private:
  struct LabelState {
    std::string name;
    visa::BlockId block;
  };

  std::string UniqueName(std::string_view name, std::string_view fallback);
  bool RequireLabel(Label label);

  uint32_t owner_;
  visa::Kernel kernel_;
  std::vector<LabelState> labels_;
  absl::flat_hash_set<std::string> names_;
  int line_ = 0;  // the instruction that is being made, from 1, or 0 for a declare or a label
  absl::Status status_;
};

bool IsIdentifier(std::string_view name);

}  // namespace spillway
