#include "visa/legalize/needs.h"

#include <algorithm>
#include <array>

namespace spillway::visa {

std::string_view CauseOf(Need need) {
  constexpr std::array<std::string_view, 7> kCauses = {
      "",
      "a predicate or condition modifier must be in a flag register",
      "the base of an indirect operand must be in the address register",
      "a three-source or math instruction cannot use a flag or address register as an operand",
      "a flag cannot be an operand with one element for each channel",
      "a descriptor must be an immediate or in the address register",
      "a descriptor or call target must be a scalar, but this one has an element for each channel",
  };
  return kCauses[static_cast<int>(need)];
}

bool LacksInt64(const Kernel& kernel) { return !kernel.target->intel().has_int64 && !kernel.from_visa; }

bool UsesInt64(const Instruction& inst) {
  return IsArithmetic(inst.opcode) &&
         std::ranges::any_of(inst.operands, [](const Operand& operand) { return IsInt64(operand.type); });
}

bool SplitsIntoHalves(const Instruction& inst) {
  const bool logic = IsLogic(inst.opcode);
  if (!logic && inst.opcode != Opcode::kMov && inst.opcode != Opcode::kSel) return false;
  if (inst.saturate || inst.condition != Condition::kNone || inst.touches_accumulator()) return false;
  const auto splits = [&](const Operand& operand) {
    const bool plain = operand.is_immediate() || operand.is_storage();
    return plain && IsInteger(operand.type) && !operand.absolute && (logic || !operand.negate);
  };
  return splits(inst.dst()) && std::ranges::all_of(inst.sources(), splits);
}

}  // namespace spillway::visa
