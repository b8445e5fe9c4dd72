// Which variables an indirect operand may reach. Flow-insensitive, with one set for each address variable.
//
// An address comes from `&V`, and stays inside V whatever is added to it. A copy, a selection and a sum pass on the
// sets of their sources. Anything else gives an address of unknown origin, which may point to every variable whose
// address is taken. An address can also leave the address register and come back as the offset of a sum, so an offset
// that one can flow into stands for every variable whose address leaves.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

class PointsTo {
 public:
  explicit PointsTo(const Kernel& kernel);

  // Sorted.
  const std::vector<VarId>& address_taken() const { return address_taken_; }
  // The targets of an indirect operand, sorted.
  std::span<const VarId> TargetsOf(const Operand& indirect) const;
  // Whether the kernel sets the operand's address, but from nothing that any `&V` flows into.
  bool IsAbsolute(const Operand& indirect) const;

 private:
  // What an address variable, or some pre-assigned address words, may hold.
  struct Holder {
    bool unknown = false;
    bool from_variable = false;  // some `&V`, or an input, flows into it
    std::vector<VarId> targets;
    std::vector<int> flows_to;
  };
  // The first two holders: all that leaves the address register, and the pre-assigned words that are dereferenced.
  static constexpr int kOutside = 0;
  static constexpr int kPreAssigned = 1;

  // -1 for pre-assigned words that only hold descriptors.
  int HolderOf(const Kernel& kernel, const Instruction& inst, Port port);
  int CarrierOf(const Kernel& kernel, const Operand& operand) const;
  void FindCarriers(const Kernel& kernel);
  void AddFlows(const Kernel& kernel, const Instruction& inst);
  void Propagate();

  std::vector<VarId> address_taken_;
  std::vector<bool> carries_address_;          // for each variable, and last for everything else
  uint64_t dereferenced_bytes_ = 0;            // of the address register, where they are pre-assigned
  absl::flat_hash_map<VarId, int> holder_of_;  // the invalid id stands for physical operands
  std::vector<Holder> holders_;
};

}  // namespace spillway::visa
