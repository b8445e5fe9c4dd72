// Sets of an instruction's operands.
//
// Which operands are in use changes from one instruction to the next, so testing each of the seven in turn mostly costs
// mispredicted branches. A set is found without any.
#pragma once

#include <bit>

#include "visa/ir/instruction.h"

namespace spillway::visa {

// It is its own iterator, and gives the ports in order.
class PortSet {
 public:
  constexpr explicit PortSet(unsigned bits = 0) : bits_(bits) {}

  constexpr PortSet begin() const { return *this; }
  static constexpr PortSet end() { return PortSet(); }
  constexpr Port operator*() const { return static_cast<Port>(std::countr_zero(bits_)); }
  constexpr void operator++() { bits_ &= bits_ - 1; }
  friend constexpr bool operator==(PortSet, PortSet) = default;

 private:
  unsigned bits_;
};

template <typename Predicate>
PortSet PortsWhere(const Instruction& inst, Predicate accept) {
  unsigned bits = 0;
  for (size_t i = 0; i < inst.operands.size(); ++i) bits |= static_cast<unsigned>(accept(inst.operands[i])) << i;
  return PortSet(bits);
}

// The operands that name variables or registers of the file, directly or as the base of an indirect operand.
inline PortSet PortsIn(const Instruction& inst, File file) {
  return PortsWhere(inst, [file](const Operand& operand) { return operand.is_storage() && operand.file == file; });
}

}  // namespace spillway::visa
