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

// `accept` must be false for an operand that is absent.
template <typename Predicate>
PortSet PortsWhere(const Instruction& inst, Predicate accept) {
  unsigned bits = 0;
  const auto add = [&](auto... ports) {
    ((bits |= static_cast<unsigned>(accept(inst[ports])) << static_cast<int>(ports)), ...);
  };
  add(Port::kSrc0, Port::kSrc1, Port::kSrc2, Port::kDst, Port::kFlag);
  if (inst[Port::kSrc3].present()) add(Port::kSrc3, Port::kSrc4);
  return PortSet(bits);
}

}  // namespace spillway::visa
