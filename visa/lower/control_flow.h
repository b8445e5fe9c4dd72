// Labels, branches, calls and returns. Every branch becomes a jmpi or a goto here; joins.h finishes them.
#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "visa/lower/lowering.h"

namespace spillway::visa {

class ControlFlow {
 public:
  explicit ControlFlow(Lowering& in) : in_(in) {}

  // A stack-call function returns to its caller, where a kernel ends its thread.
  void set_is_function() { is_function_ = true; }
  // The first routine is the kernel or function itself, and the others are its subroutines.
  void StartRoutine();
  void DefineLabel(std::string_view name);
  // False if the current statement is not a branch.
  bool LowerBranch();
  // Ends the last routine, and points every branch at its block.
  absl::Status Finish();

 private:
  struct Label {
    std::string_view name;
    BlockId block;
  };

  Operand LabelNamed(std::string_view name);
  void EmitJump(const Operand& target);
  void LowerSwitch();
  void LowerCall();
  void LowerReturn();
  void DropTrailingLabels();
  void EndRoutine();
  void EmitExit();

  Lowering& in_;
  bool is_function_ = false;
  bool in_subroutine_ = false;
  bool starts_subroutine_ = false;
  // Until Finish, a label operand holds an index into `labels_`.
  std::vector<Label> labels_;
  absl::flat_hash_map<std::string_view, int> label_index_;
  // A return takes the whole thread, so each routine has one, at its end, and its `ret`s jump there.
  Operand exit_;
  int returns_ = 0;
};

}  // namespace spillway::visa
