// What is wrong with an operand's bank. The check and the rewrites share these rules.
#pragma once

#include <cstdint>
#include <string_view>

#include "visa/ir/kernel.h"
#include "visa/ir/port_set.h"

namespace spillway::visa {

enum class Need : uint8_t {
  kNothing,
  kFlag,        // a predicate or condition modifier outside the flags
  kAddress,     // the base of an indirect operand outside the address register
  kGrf,         // a flag or an address in a three-source or math instruction
  kBooleans,    // a flag with a region that gives each channel an element
  kDescriptor,  // a scalar descriptor outside the address register
  kScalar,      // a descriptor or a call target with one element for each channel
};

// Whether channels take different elements.
constexpr bool IsPerChannel(Region region, int exec_size) {
  return exec_size > 1 && region.ElementOf(exec_size - 1) != 0;
}

inline Need NeedOf(const Instruction& inst, Port port) {
  const Operand& operand = inst[port];
  if (!operand.is_storage()) return Need::kNothing;
  if (port == Port::kFlag) return operand.file == File::kFlag ? Need::kNothing : Need::kFlag;
  if (operand.indirect) return operand.file == File::kAddress ? Need::kNothing : Need::kAddress;
  if (IsArithmetic(inst.opcode)) {
    if (operand.file != File::kFlag && operand.file != File::kAddress) return Need::kNothing;
    if (operand.file == File::kFlag && IsPerChannel(operand.region, inst.exec_size)) return Need::kBooleans;
    return inst.src(2).present() || inst.opcode == Opcode::kMath ? Need::kGrf : Need::kNothing;
  }
  const Port first_descriptor = IsSplitSend(inst.opcode) ? Port::kSrc2 : Port::kSrc1;
  const bool descriptor =
      IsSend(inst.opcode) && !IsGeneralSend(inst.opcode) && port >= first_descriptor && port < Port::kDst;
  if (!descriptor && !(inst.opcode == Opcode::kStackCall && port == Port::kSrc0)) return Need::kNothing;
  const bool vector = operand.style == RegionStyle::kFull && IsPerChannel(operand.region, inst.exec_size);
  if (vector && operand.file == File::kGrf) return Need::kScalar;
  return descriptor && operand.file != File::kAddress ? Need::kDescriptor : Need::kNothing;
}

std::string_view CauseOf(Need need);

constexpr bool IsInt64(Type type) { return type == Type::kQ || type == Type::kUQ; }
// A kernel that is only an estimate of its vISA is not held to this.
bool LacksInt64(const Kernel& kernel);
bool UsesInt64(const Instruction& inst);
// Whether no bit of one half of the result depends on the other half of a source.
bool SplitsIntoHalves(const Instruction& inst);

}  // namespace spillway::visa
