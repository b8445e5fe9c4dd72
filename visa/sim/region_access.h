// Reads and writes one operand of an instruction, lane by lane.
#pragma once

#include "visa/sim/machine.h"

namespace spillway::visa::sim {

class RegionAccess {
 public:
  RegionAccess(Machine& machine, const Operand& operand);

  Value Read(int lane) const;
  void Write(int lane, Value value) const;
  void PassOver(int lane, int channel) const;

 private:
  // An element of an indirect operand. Addresses are arbitrary numbers in a simulated run, so they wrap around in
  // their variable. That keeps the access where the kernel's author promises that it is.
  struct Element {
    Extent target;
    std::optional<int> offset;
  };

  Element Follow(int lane) const;
  Value ReadConstant(int lane) const;
  int OffsetOf(int lane) const { return operand_.offset + size_ * operand_.region.ElementOf(lane); }

  Machine& machine_;
  const Operand& operand_;
  Extent extent_;
  int size_;
  PointerId pointer_;  // for `&V`
};

}  // namespace spillway::visa::sim
