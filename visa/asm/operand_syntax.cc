#include "visa/asm/operand_syntax.h"

#include "absl/strings/str_format.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

constexpr int kFirstMacroAccumulator = 2;  // acc2 in a dump is mme0 in assembly

// The machine has no byte immediates.
std::string SpellImmediate(uint64_t bits, Type type) {
  if (type == Type::kB) return Concat(int{static_cast<int8_t>(bits)}, ":w");
  return absl::StrFormat("0x%X:%s", bits, ToAbsl(NameOf(type == Type::kUB ? Type::kUW : type)));
}

// A three-source instruction has no width field, and its last source no vertical stride.
std::string SpellTernaryRegion(Region region, Port port, int exec_size) {
  const bool one_row = region.width >= exec_size || region.vertical == region.width * region.horizontal;
  if (region.width > 1 && !one_row) return Concat("<", region.vertical, ";", region.horizontal, ">");
  const int stride = exec_size == 1 ? 0 : region.ElementOf(1);
  if (port == Port::kSrc2) return Concat("<", stride, ">");
  return stride == 2 ? "<4;2>" : Concat("<", stride, ";0>");  // there is no vertical stride of 2
}

std::string SpellRegion(const Instruction& inst, Port port) {
  const Region region = inst[port].region;
  if (port == Port::kDst) return Concat("<", region.vertical, ">");
  if (region.vertical == Region::kPerAddress) return Concat("<", region.width, ",", region.horizontal, ">");
  if (inst.sources().size() == 3) return SpellTernaryRegion(region, port, inst.exec_size);
  if (inst.exec_size == 1) return "<0;1,0>";
  return Concat("<", region.vertical, ";", region.width, ",", region.horizontal, ">");
}

std::string SpellPlace(const Kernel& kernel, const Instruction& inst, Port port) {
  const Operand& operand = inst[port];
  if (operand.macro_acc != Operand::kPlain) {
    const std::string row = SpellRow(kernel, operand);
    if (operand.macro_acc == Operand::kNoAcc) return row + ".nomme";
    return Concat(row, ".mme", operand.macro_acc - kFirstMacroAccumulator);
  }
  if (operand.kind == OperandKind::kNull) return port == Port::kDst ? "null" + SpellRegion(inst, port) : "null";
  if (!operand.indirect) return SpellRegister(kernel, operand) + SpellRegion(inst, port);
  return Concat("r[", SpellRegister(kernel, operand.As(Type::kUW)), ",", operand.displacement, "]",
                SpellRegion(inst, port));
}

// Each signed type follows its unsigned one.
Type UnsignedOf(Type type) { return static_cast<Type>(static_cast<int>(type) - 1); }

// The assembler wants an unsigned result from shr. IGC's own are often signed, and allocation may repeat them.
Type TypeOf(const Instruction& inst, Port port) {
  const Type type = inst[port].type;
  const bool repeated_shift = inst.opcode == Opcode::kShr && inst.role == Role::kRemat && !inst.saturate;
  if (repeated_shift && port == Port::kDst && IsSigned(type)) return UnsignedOf(type);
  return type == Type::kNone ? Type::kUD : type;
}

// A dump gives the operands of these conversions the integer type of the same size.
std::string_view SpellType(const Instruction& inst, Port port) {
  const Type type = TypeOf(inst, port);
  const bool converted = inst.opcode == Opcode::kFcvt || (inst.opcode == Opcode::kSrnd && port == Port::kDst);
  if (converted && type == Type::kUB) return "bf8";
  if (converted && type == Type::kB) return "hf8";
  return inst.opcode == Opcode::kFcvt && type == Type::kUD ? "tf32" : NameOf(type);
}

}  // namespace

std::string SpellRow(const Kernel& kernel, const Operand& operand) {
  return operand.is_storage() ? Concat("r", operand.offset / kernel.grf_bytes()) : "null";
}

std::string SpellRegister(const Kernel& kernel, const Operand& operand) {
  if (operand.file != File::kSpecial)
    return PrintRegister(operand.file, operand.offset, operand.type, kernel.grf_bytes());
  const auto special = static_cast<Special>(operand.id);
  return special == Special::kIp ? "ip" : Concat(NameOf(special), ".", operand.offset / SizeOf(operand.type));
}

std::string SpellOperand(const Kernel& kernel, const Instruction& inst, Port port) {
  const Operand& operand = inst[port];
  if (operand.is_immediate()) return SpellImmediate(operand.bits(), operand.type);
  if (operand.kind == OperandKind::kSymbol) return SpellImmediate(0, operand.type);
  if (operand.kind == OperandKind::kAddressOf) {
    return SpellImmediate(static_cast<uint16_t>(operand.offset + operand.displacement), Type::kUW);
  }
  const bool logic = IsLogic(inst.opcode);
  const std::string_view negation = logic ? "~" : "-";
  return Concat(operand.negate ? negation : "", operand.absolute ? "(abs)" : "", SpellPlace(kernel, inst, port), ":",
                SpellType(inst, port));
}

}  // namespace spillway::visa
