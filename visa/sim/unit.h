// What the simulator works out about a kernel or a function once, before its runs.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "visa/analysis/branches.h"
#include "visa/analysis/call_shapes.h"
#include "visa/ir/abi.h"

namespace spillway::visa::sim {

// An `Input` or `Output` variable of the input, and the variable that stands for it in the unit.
struct BoundaryVariable {
  VarId in_input;
  VarId here;  // invalid if it stays in the register that the input gives it
};

class Unit {
 public:
  static absl::StatusOr<Unit> OfInput(const Kernel& kernel);
  // `input` must outlive the result, and not move.
  static absl::StatusOr<Unit> OfOutput(const Kernel& kernel, const Unit& input);

  const Kernel& kernel() const { return *kernel_; }
  const Unit& input() const { return input_ != nullptr ? *input_ : *this; }
  bool is_input() const { return input_ == nullptr; }
  bool is_function() const { return is_function_; }
  // Whether the code keeps the stack-call ABI by itself. If not, the simulator keeps its state across calls.
  bool follows_abi() const { return follows_abi_; }
  const Abi& abi() const { return abi_; }
  std::optional<VarId> r0_copy() const { return r0_copy_; }
  const std::vector<BoundaryVariable>& boundary() const { return boundary_; }
  const Branch& BranchAt(BlockId block) const { return branches_[block]; }

  // The rest is only known for an input.
  const FlowGraph& graph() const { return graph_; }
  const CallShapes& shapes() const { return *shapes_; }
  // The fewest blocks between this one and the end of its routine.
  int DistanceToEnd(BlockId block) const { return distance_[block]; }
  // Whether a masked write to that byte of the operand's variable or file ends its cross-channel life.
  bool GoesStale(const Operand& operand, int offset) const;

 private:
  // A variable's index and a row of it. The real GRFs have the index -1.
  using Row = std::pair<int, int>;

  explicit Unit(const Kernel& kernel);
  Row RowOf(const Operand& operand, int offset) const;
  void FindSharedRows();
  void MeasureDistances(const FlowGraph& graph);

  const Kernel* kernel_;
  const Unit* input_ = nullptr;
  Abi abi_;
  bool is_function_;
  bool follows_abi_;
  std::optional<VarId> r0_copy_;
  std::vector<BoundaryVariable> boundary_;
  IdVector<BlockId, Branch> branches_;
  FlowGraph graph_;
  std::optional<CallShapes> shapes_;
  IdVector<BlockId, int> distance_;
  absl::flat_hash_set<Row> shared_rows_;  // inputs, and rows that are written with NoMask
};

// Whether the thread starts with a value in the register that the variable is pre-assigned to.
bool ArrivesInRegister(const Variable& variable);

}  // namespace spillway::visa::sim
