// The variables of a kernel's problem. Each is added when something names it, and grows to what its operands need.
#pragma once

#include <array>
#include <vector>

#include "spill/g4/lowering.h"
#include "visa/ir/footprint.h"

namespace spillway::g4 {

class VariableTable {
 public:
  // Adds the inputs and the pre-assigned variables.
  VariableTable(const LoweringInput& input, Lowered& lowered);

  bool Covers(visa::File file) const { return (covered_files_ >> static_cast<int>(file) & 1) != 0; }
  const std::vector<visa::VarId>& outputs() const { return outputs_; }

  int IndexOf(visa::VarId id) {
    int& index = index_of_[id];
    return index != host::kNone ? index : index = Add(id);
  }
  // A fixed variable for the registers from the one that holds the byte.
  int IndexOfRegister(visa::File file, int byte);
  host::Variable& operator[](int index) { return variables_[index]; }

  // Raises the alignment to what an operand needs, beyond what the declare says.
  void Tighten(const visa::Instruction& inst, visa::Port port, int index);
  // Once all operands have been seen: chooses the classes.
  void Finish();

 private:
  struct Use {
    visa::File file = visa::File::kGrf;
    bool is_descriptor = false;

    friend bool operator==(Use, Use) = default;
  };

  int Add(visa::VarId id);
  int Add(visa::VarId id, visa::File file, const host::Variable& variable);
  host::Spilling SpillingOf(visa::VarId id) const;
  host::Input InputOfArgumentArea() const;
  int ClassOf(Use use, int size_bytes) const;

  const LoweringInput& in_;
  const visa::Kernel& kernel_;
  int mode_;
  unsigned covered_files_ = 0;  // a bit for each
  std::vector<host::Variable>& variables_;
  std::vector<visa::VarId>& ids_;
  std::vector<Use> uses_;
  IdVector<visa::VarId, int> index_of_;
  std::array<std::vector<int>, visa::kAllocatedFiles> index_of_row_;
  std::vector<visa::VarId> outputs_;
};

}  // namespace spillway::g4
