#include "visa/ir/instruction.h"

#include <algorithm>

namespace spillway::visa {

Operand Operand::Null(Type type) {
  Operand operand;
  operand.kind = OperandKind::kNull;
  operand.type = type;
  return operand;
}

Operand Operand::Immediate(uint64_t bits, Type type) {
  Operand operand;
  operand.kind = OperandKind::kImmediate;
  operand.type = type;
  operand.id = static_cast<int32_t>(bits);
  operand.offset = static_cast<int32_t>(bits >> 32);
  return operand;
}

Operand Operand::Label(BlockId block) {
  Operand operand;
  operand.kind = OperandKind::kLabel;
  operand.id = block.index();
  return operand;
}

Operand Operand::Variable(VarId root, File file, int byte_offset, Type type) {
  Operand operand = Register(file, byte_offset, type);
  operand.kind = OperandKind::kVariable;
  operand.id = root.index();
  return operand;
}

Operand Operand::SpecialRegister(Special special, int byte_offset, Type type) {
  Operand operand = Register(File::kSpecial, byte_offset, type);
  operand.id = static_cast<int>(special);
  return operand;
}

Operand Operand::AsDst(int stride) const {
  Operand operand = *this;
  operand.style = RegionStyle::kStride;
  operand.region = Region::Strided(stride);
  return operand;
}

Operand Operand::AsSource(Region source_region) const {
  Operand operand = *this;
  operand.style = RegionStyle::kFull;
  operand.region = source_region;
  return operand;
}

Operand Operand::AsPayload() const {
  Operand operand = *this;
  operand.style = RegionStyle::kNone;
  operand.region = Region::Strided(1);
  return operand;
}

Operand Operand::As(Type new_type) const {
  Operand operand = *this;
  operand.type = new_type;
  return operand;
}

Operand Operand::Plus(int bytes) const {
  Operand operand = *this;
  operand.offset += bytes;
  return operand;
}

bool Instruction::reads_accumulator() const {
  return ReadsAccumulator(opcode) ||
         std::ranges::any_of(sources(), [](const Operand& source) { return source.is_direct(File::kAccumulator); });
}

bool Instruction::touches_accumulator() const {
  if (writes_accumulator || UsesAccumulator(opcode)) return true;
  return std::ranges::any_of(operands, [](const Operand& operand) {
    return operand.macro_acc != Operand::kPlain || operand.is_direct(File::kAccumulator);
  });
}

bool Instruction::is_copy() const {
  if (opcode != Opcode::kMov || saturate || condition != Condition::kNone || writes_accumulator || hints != 0)
    return false;
  const Operand& from = src(0);
  const Operand& to = dst();
  if (!from.is_storage() || !to.is_storage() || from.indirect || to.indirect) return false;
  if (from.negate || from.absolute || !IsAllocated(from.file) || !IsAllocated(to.file)) return false;
  return from.type == to.type || (IsInteger(from.type) && IsInteger(to.type) && SizeOf(from.type) == SizeOf(to.type));
}

Instruction MakeNoMask(Opcode opcode, int exec_size, const Operand& dst, const Operand& src0, const Operand& src1) {
  const auto source = [exec_size](const Operand& operand) {
    return operand.is_storage() && exec_size > 1 ? operand.AsSource(Region::Strided(1)) : operand;
  };
  Instruction inst;
  inst.opcode = opcode;
  inst.exec_size = static_cast<uint8_t>(exec_size);
  inst.no_mask = true;
  inst.dst() = dst.AsDst();
  inst.src(0) = source(src0);
  inst.src(1) = source(src1);
  return inst;
}

Instruction Serving(const Instruction& served, Role role, Instruction inserted) {
  inserted.role = role;
  inserted.source_id = served.source_id;
  inserted.line = served.line;
  inserted.origin = served.origin;
  return inserted;
}

}  // namespace spillway::visa
