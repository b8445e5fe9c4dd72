#include "tools/gen/builder.h"

#include <algorithm>

#include "visa/support/strings.h"

namespace spillway::gen {

VarId Builder::Declare(std::string_view prefix, File file, Type type, int size_bytes) {
  const int alignment = size_bytes >= grf_bytes() && file == File::kGrf ? grf_bytes() : std::max(2, SizeOf(type));
  return kernel_.AddVariable(Concat(prefix, kernel_.variables.size()), file, type, size_bytes, alignment / 2);
}

Operand Builder::Name(VarId id) const {
  return Operand::Variable(id, kernel_.variables[id].file, 0, kernel_.variables[id].type);
}

Operand Builder::Symbol(std::string_view text, Type type) {
  Operand symbol;
  symbol.kind = OperandKind::kSymbol;
  symbol.id = kernel_.text.Add(text).index();
  symbol.type = type;
  return symbol;
}

Instruction Builder::Make(Opcode opcode, const Operand& dst, std::initializer_list<Operand> sources) const {
  Instruction inst;
  inst.opcode = opcode;
  inst.exec_size = static_cast<uint8_t>(simd());
  if (dst.present()) inst.dst() = dst.AsDst(std::max<int>(1, dst.region.vertical));
  std::ranges::copy(sources, inst.operands.begin());
  return inst;
}

void Builder::Emit(Instruction inst) {
  inst.source_id = size();
  inst.line = size() + 1;
  kernel_.Append(inst);
}

void Builder::EmitInPieces(const Instruction& inst) {
  int width = inst.exec_size;
  for (const Operand& operand : inst.operands) {
    const int pitch = operand.is_direct(File::kGrf) ? operand.region.vertical * SizeOf(operand.type) : 0;
    while (width * pitch > operand_bytes()) width /= 2;
  }
  for (int first = 0; first < inst.exec_size; first += width) Emit(PieceOf(inst, first, width));
}

Instruction Builder::PieceOf(Instruction inst, int first, int width) {
  inst.exec_size = static_cast<uint8_t>(width);
  inst.mask_offset = static_cast<uint8_t>(inst.mask_offset + first);
  for (Operand& operand : inst.operands) {
    if (operand.is_direct(File::kGrf)) operand.offset += operand.region.ElementOf(first) * SizeOf(operand.type);
  }
  return inst;
}

void Builder::Place(Label label) {
  blocks_[label] = kernel_.StartBlock(Concat("L", kernel_.blocks.size()));
  if (nested_ && kernel_.options.no_mask_wa) kernel_.blocks.back().Tag(BlockTag::kNoMaskWa);
}

void Builder::ResolveLabels() {
  for (Instruction& inst : kernel_.instructions) {
    for (Operand& operand : inst.operands) {
      if (operand.kind == OperandKind::kLabel) operand = Operand::Label(blocks_[Label(operand.id)]);
    }
  }
}

Instruction Predicated(Instruction inst, const Operand& flag, bool inverted) {
  inst.predicate = Predicate::kPerChannel;
  inst.predicate_inverted = inverted;
  inst.flag() = flag.As(Type::kUW);
  return inst;
}

Operand PerChannel(const Operand& operand) { return operand.AsSource(Region::Strided(1)); }

Operand AddressOf(VarId id, int displacement) {
  Operand address;
  address.kind = OperandKind::kAddressOf;
  address.id = id.index();
  address.type = Type::kUW;
  address.displacement = static_cast<int16_t>(displacement);
  return address;
}

Operand Indirect(const Operand& address, Type type, Region region, int displacement) {
  Operand operand = address.As(type).AsSource(region);
  operand.indirect = true;
  operand.displacement = static_cast<int16_t>(displacement);
  return operand;
}

}  // namespace spillway::gen
