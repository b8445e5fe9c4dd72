#include "regalloc/api/operand_lowering.h"

#include <algorithm>

#include "visa/support/limits.h"
#include "visa/support/units.h"

namespace spillway {
namespace {

constexpr int kWidestStride = 32;
constexpr int kAccumulators = 16;
constexpr int kIndirectReachBytes = 1024;

}  // namespace

visa::Operand OperandLowering::Destination(const Operand& operand) {
  const visa::Operand lowered = Lower(operand);
  const visa::Region region = Checked(operand.region_.value_or(Region{1, 1, 0}));
  draft_.Require(region.width == 1, "a destination has only a stride");
  return lowered.present() ? lowered.AsDst(region.vertical) : lowered;
}

visa::Operand OperandLowering::Source(const Operand& operand, int exec_size) {
  const visa::Operand lowered = Lower(operand);
  if (!lowered.is_storage()) return lowered;
  if (operand.region_) return lowered.AsSource(Checked(*operand.region_));
  const bool one_element = operand.kind_ == Operand::Kind::kVariable &&
                           kernel_.variables[visa::VarId(operand.variable_.id)].size_bytes == SizeOf(lowered.type);
  return lowered.AsSource(visa::Region::Strided(exec_size == 1 || one_element ? 0 : 1));
}

visa::Operand OperandLowering::Payload(const Operand& operand) {
  const visa::Operand lowered = Lower(operand);
  draft_.Require(!operand.region_ && !operand.negate_ && !operand.absolute_ && !lowered.is_immediate(),
                 "an operand of a send or a dpas is whole GRFs, with no region or modifier");
  if (lowered.is_variable() && lowered.file == visa::File::kGrf) {
    uint8_t& align_words = kernel_.variables[lowered.variable()].align_words;
    align_words = std::max(align_words, static_cast<uint8_t>(kernel_.grf_bytes() / 2));
  }
  return lowered.present() ? lowered.AsPayload() : lowered;
}

visa::Operand OperandLowering::Lower(const Operand& operand) {
  using Kind = Operand::Kind;
  if (operand.kind_ == Kind::kNone) return visa::Operand();
  const bool inherits_type = operand.kind_ == Kind::kVariable && operand.type_ == Type::kNone;
  if (!(inherits_type || draft_.RequireType(operand.type_, Type::kVF)) ||
      !draft_.RequireRange("an operand's row", operand.row_, 0, visa::kMaxVariableBytes) ||
      !draft_.RequireRange("an operand's element", operand.element_, 0, visa::kMaxVariableBytes)) {
    return visa::Operand();
  }
  if (operand.kind_ == Kind::kNull) return visa::Operand::Null(static_cast<visa::Type>(operand.type_));
  if (operand.kind_ == Kind::kImmediate || operand.kind_ == Kind::kAddressOf) {
    draft_.Require(!operand.negate_ && !operand.absolute_ && operand.row_ == 0 && operand.element_ == 0,
                   "an immediate or an address takes no modifier or position");
    return operand.kind_ == Kind::kImmediate ? Immediate(operand) : InVariable(operand);
  }
  visa::Operand lowered = operand.kind_ >= Kind::kGrf ? Physical(operand) : InVariable(operand);
  lowered.negate = operand.negate_;
  lowered.absolute = operand.absolute_;
  const int element_bytes = SizeOf(lowered.indirect ? visa::Type::kUW : lowered.type);
  return lowered.Plus(operand.row_ * kernel_.grf_bytes() + operand.element_ * element_bytes);
}

visa::Operand OperandLowering::Immediate(const Operand& operand) {
  const auto type = static_cast<visa::Type>(operand.type_);
  const int bits = IsVector(type) ? 32 : 8 * SizeOf(type);
  if (bits < 64) draft_.RequireRange("the immediate", operand.value_, -(int64_t{1} << (bits - 1)), LowBits(bits));
  return visa::Operand::Immediate(operand.value_ & LowBits(bits), type);
}

visa::Operand OperandLowering::Physical(const Operand& operand) {
  const auto type = static_cast<visa::Type>(operand.type_);
  const bool special = operand.kind_ == Operand::Kind::kSpecial;
  const bool grf = operand.kind_ == Operand::Kind::kGrf;
  const int last = special ? static_cast<int>(Special::kS0) : (grf ? kernel_.grf_count : kAccumulators) - 1;
  if (!draft_.RequireRange("the register's number", operand.value_, 0, last)) return visa::Operand();
  const int number = static_cast<int>(operand.value_);
  if (special) return visa::Operand::SpecialRegister(static_cast<visa::Special>(number), 0, type);
  return visa::Operand::Register(grf ? visa::File::kGrf : visa::File::kAccumulator, number * kernel_.grf_bytes(), type);
}

visa::Operand OperandLowering::InVariable(const Operand& operand) {
  if (!draft_.RequireVariable(operand.variable_)) return visa::Operand();
  const visa::VarId id(operand.variable_.id);
  const visa::Variable& variable = kernel_.variables[id];
  const visa::Type type = operand.type_ == Type::kNone ? variable.type : static_cast<visa::Type>(operand.type_);
  visa::Operand lowered = visa::Operand::Variable(kernel_.RootOf(id), variable.file, variable.alias_offset, type);
  if (operand.kind_ == Operand::Kind::kIndirect) {
    draft_.RequireRange("an indirect offset", operand.value_, -kIndirectReachBytes, kIndirectReachBytes - 1);
    lowered.indirect = true;
    lowered.displacement = static_cast<int16_t>(operand.value_);
  } else if (operand.kind_ == Operand::Kind::kAddressOf) {
    draft_.RequireRange("an address's offset", operand.value_, -visa::kMaxVariableBytes,
                        visa::kMaxVariableBytes - variable.alias_offset);
    lowered.kind = visa::OperandKind::kAddressOf;
    lowered.style = visa::RegionStyle::kNone;
    lowered.displacement = static_cast<int16_t>(std::exchange(lowered.offset, 0) + operand.value_);
  }
  return lowered;
}

visa::Region OperandLowering::Checked(Region region) {
  if (region.vertical != Region::kPerAddress) draft_.RequireRange("a stride", region.vertical, 0, kWidestStride);
  draft_.RequireRange("a region's width", region.width, 1, kWidestStride);
  draft_.RequireRange("a stride", region.horizontal, 0, kWidestStride);
  return {static_cast<uint8_t>(region.vertical), static_cast<uint8_t>(region.width),
          static_cast<uint8_t>(region.horizontal)};
}

}  // namespace spillway
