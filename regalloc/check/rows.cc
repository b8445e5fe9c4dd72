#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {
namespace {

constexpr int kFlagBytes = 4;

Footprint Dense(int begin, int length) { return {.begin = begin, .end = begin + length}; }

}  // namespace

RowTable::RowTable(const Kernel& input, const FlowGraph& graph)
    : input_(input),
      grf_bytes_(input.grf_bytes()),
      address_bytes_(input.target->FileBytes(File::kAddress, input.grf_count)),
      first_flag_(input.grf_count),
      address_(first_flag_ + input.target->FileBytes(File::kFlag, input.grf_count) / kFlagBytes),
      first_scratch_(address_ + 1),
      first_return_address_(first_scratch_) {
  for (int row = 0; row < first_scratch_; ++row) owners_.Add({VarId(), CountsBits(PlaceId(row))});
  owners_.Resize(first_return_address_ + graph.routines().size());
  first_values_.Reserve(input.variables.size());
  for (const VarId id : input.variables.ids()) {
    const Variable& variable = input.variables[id];
    first_values_.Add(owners_.size());
    if (variable.alias.valid() || variable.placed() || !visa::IsAllocated(variable.file)) continue;
    const int rows = CeilDiv(variable.size_bytes, RowBytes(variable.file));
    owners_.Resize(owners_.size() + rows, {id, variable.file == File::kFlag});
  }
}

int RowTable::RowBytes(File file) const {
  if (file == File::kGrf) return grf_bytes_;
  return file == File::kFlag ? kFlagBytes : address_bytes_;
}

File RowTable::FileOfRegister(int row) const {
  if (row < first_flag_) return File::kGrf;
  return row < address_ ? File::kFlag : File::kAddress;
}

Extent RowTable::OfRegisters(File file, int offset, int bytes) const {
  const int scale = UnitsPerByte(file);
  const Footprint footprint = Dense(scale * offset, scale * bytes);
  if (file == File::kGrf) return {0, first_flag_ * grf_bytes_, grf_bytes_, false, offset, footprint};
  if (file == File::kAddress) return {address_, address_bytes_, address_bytes_, false, offset, footprint};
  return {first_flag_, (address_ - first_flag_) * kFlagBytes, kFlagBytes, true, offset, footprint};
}

Extent RowTable::OfScratch(int offset, int bytes) const {
  return {first_scratch_, offset + bytes, grf_bytes_, false, offset, Dense(offset, bytes)};
}

Extent RowTable::OfVariable(VarId variable) const {
  const Variable& declared = input_.variables[variable];
  if (declared.placed()) return OfRegisters(declared.file, declared.location, declared.size_bytes);
  // The channels from 16 on use bits beyond the declared size of a narrow flag.
  const bool flag = declared.file == File::kFlag;
  const int bytes = flag ? kFlagBytes : declared.size_bytes;
  return {first_values_[variable], bytes, RowBytes(declared.file), flag, 0, Dense(0, flag ? 8 * bytes : bytes)};
}

Extent RowTable::AsDeclared(VarId variable) const {
  const Variable& declared = input_.variables[variable];
  Extent extent = OfVariable(variable);
  extent.footprint.end = extent.footprint.begin + UnitsPerByte(declared.file) * declared.size_bytes;
  return extent;
}

Footprint RowTable::FootprintOn(const Instruction& inst, Port port) const {
  Footprint footprint = FootprintOf(inst, port, grf_bytes_);
  if (IsSend(inst.opcode) && port == Port::kDst && input_.target->Has(Workaround::kUnmaskedResponses))
    footprint.DisownChannels();
  return footprint;
}

Extent RowTable::OfInput(const Instruction& inst, Port port) const {
  const Operand& operand = inst[port];
  if (!operand.is_variable()) return OfOutput(inst, port);
  Extent extent = OfVariable(operand.variable());
  const int start = extent.footprint.begin;
  extent.offset += operand.offset;
  extent.footprint = FootprintOn(inst, port);
  extent.footprint.begin += start;
  extent.footprint.end += start;
  return extent;
}

Extent RowTable::OfOutput(const Instruction& inst, Port port) const {
  const Operand& operand = inst[port];
  if (!IsAllocated(operand)) return {};
  Extent extent = OfRegisters(operand.file, operand.offset, 0);
  extent.footprint = FootprintOn(inst, port);
  return extent;
}

std::string RowTable::Describe(ValueId value, int unit) const {
  const std::string_view noun = CountsBits(value) ? "bit " : "byte ";
  if (const VarId id = owners_[value].variable; id.valid()) {
    return Concat(noun, (value.index() - first_values_[id]) * grf_bytes_ + unit, " of ", input_.NameOf(id));
  }
  if (value.index() >= first_return_address_) return Concat(noun, unit, " of the return address");
  const File file = FileOfRegister(value.index());
  const int row_start = (value.index() - OfRegisters(file, 0, 0).first_row) * RowBytes(file);
  const int scale = UnitsPerByte(file);
  for (const VarId id : input_.variables.ids()) {
    const Variable& variable = input_.variables[id];
    const int within = scale * (row_start - variable.location) + unit;
    if (!variable.placed() || variable.alias.valid() || variable.file != file) continue;
    if (within >= 0 && within < scale * variable.size_bytes) return Concat(noun, within, " of ", input_.NameOf(id));
  }
  return Concat(noun, unit, " of the input's ", PrintRegister(file, row_start, Type::kUB, grf_bytes_));
}

std::string RowTable::Describe(PlaceId place, int byte) const {
  const int row = place.index();
  if (row >= first_scratch_) return Concat("scratch byte ", (row - first_scratch_) * grf_bytes_ + byte);
  if (row < first_flag_) return Concat("byte ", byte, " of r", row);
  return row < address_ ? Concat("f", row - first_flag_, ".", byte / 2) : Concat("a0.", byte / 2);
}

}  // namespace spillway::regalloc::check
