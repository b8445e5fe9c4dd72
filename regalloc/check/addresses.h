// Which variables an indirect operand of the input may reach. The allocator has an analysis of its own.
//
// It follows values through the variables and registers of every file, regardless of the order of instructions. An
// address is `&V`, a copy or a choice of addresses, or an address plus a number. Anything else that is not a constant
// may be the address of any variable whose address is taken. Whatever a message, an indirect operand, the
// accumulator or a pre-assigned GRF may hold counts as one place, which is called memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "regalloc/check/rows.h"
#include "visa/support/lists.h"

namespace spillway::regalloc::check {

class Addresses {
 public:
  explicit Addresses(const Kernel& input);

  const std::vector<VarId>& taken() const { return taken_; }
  // `indirect` is the operand at that port of an instruction of the input.
  std::span<const VarId> TargetsOf(const Instruction& inst, Port indirect);

 private:
  // A variable, memory, or a word of the flags or of a0 that the input names itself.
  using NodeId = Id<struct AddressNodeTag>;
  using Kinds = uint8_t;

  IdRange<NodeId> Memory() const { return {NodeId(input_.variables.size()), NodeId(input_.variables.size() + 1)}; }
  IdRange<NodeId> NodesIn(File file, int begin, int end) const;
  IdRange<NodeId> NodesOf(VarId variable) const;
  IdRange<NodeId> NodesNamed(const Instruction& inst, Port port) const;
  IdRange<NodeId> NodesOf(const Instruction& inst, Port port) const;
  template <typename Visit>
  void ForEachRead(const Instruction& inst, Visit visit) const;
  template <typename Visit>
  void ForEachWritten(const Instruction& inst, Visit visit) const;
  Kinds KindsOf(const Instruction& inst, Port source) const;
  Kinds ResultOf(const Instruction& inst) const;
  void Seed();
  void Solve();
  std::vector<VarId> Collect(IdRange<NodeId> nodes) const;

  const Kernel& input_;
  std::vector<VarId> taken_;
  IdVector<NodeId, Kinds> kinds_;
  Lists<NodeId, InstId> writers_;
  absl::flat_hash_map<std::pair<NodeId, NodeId>, std::vector<VarId>> targets_;
};

}  // namespace spillway::regalloc::check
