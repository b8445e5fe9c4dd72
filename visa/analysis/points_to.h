// Which variables an indirect operand may reach. Flow-insensitive, with one set for each address variable.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

class PointsTo {
 public:
  // `&V` adds V to the destination's set. Arithmetic on an address variable keeps its set. Any other value may
  // point to every variable whose address is taken, except for 0 and for `:ud` values, which are descriptors.
  explicit PointsTo(const Kernel& kernel);

  // Sorted.
  const std::vector<VarId>& address_taken() const { return address_taken_; }
  // The targets of an indirect operand, sorted.
  std::span<const VarId> TargetsOf(const Operand& indirect) const;

 private:
  // Keyed by variable. All physical and pre-assigned address words share the invalid id.
  VarId KeyOf(const Operand& address) const;

  std::vector<VarId> address_taken_;
  std::vector<VarId> placed_;
  absl::flat_hash_map<VarId, std::vector<VarId>> sets_;
};

}  // namespace spillway::visa
