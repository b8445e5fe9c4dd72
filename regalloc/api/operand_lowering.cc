#include "regalloc/api/operand_lowering.h"

#include <algorithm>

#include "visa/support/limits.h"
#include "visa/support/units.h"

namespace spillway {
namespace {

constexpr int kWidestStride = 32;
constexpr int kAccumulators = 16;
constexpr int kFirstMacroAccumulator = 2;
constexpr int kLastMacroAccumulator = 9;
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

visa::Operand OperandLowering::Flag(const Operand& operand) {
  const visa::Operand lowered = Source(operand.As(Type::kUW), 1);
  const bool is_flag = lowered.is_variable() ? !lowered.indirect : lowered.is_direct(visa::File::kFlag);
  draft_.Require(is_flag && operand.row_ == 0 && operand.element_ <= 1 && !operand.region_ && !operand.negate_ &&
                     !operand.absolute_ && !operand.macro_accumulator_,
                 "a flag is a variable or a flag register, or the upper half of one, with no region or modifier");
  return lowered;
}

Operand OperandLowering::SymbolOf(const KernelDraft& draft, visa::TextId spelling, Type type) {
  return {Operand::Kind::kSymbol, type, spelling.index(), {.owner = draft.owner()}};
}

visa::Operand OperandLowering::Lower(const Operand& operand) {
  using Kind = Operand::Kind;
  if (operand.kind_ == Kind::kNone) return visa::Operand();
  const bool inherits_type = operand.kind_ == Kind::kVariable && operand.type_ == Type::kNone;
  if (!(inherits_type || draft_.RequireType(operand.type_, /*may_be_vector=*/true)) ||
      !draft_.RequireRange("an operand's row", operand.row_, 0, visa::kMaxVariableBytes) ||
      !draft_.RequireRange("an operand's element", operand.element_, 0, visa::kMaxVariableBytes)) {
    return visa::Operand();
  }
  const int macro = operand.macro_accumulator_.value_or(kNoAccumulator);
  if (macro != kNoAccumulator &&
      !draft_.RequireRange("a macro accumulator", macro, kFirstMacroAccumulator, kLastMacroAccumulator))
    return visa::Operand();
  if (operand.kind_ == Kind::kImmediate || operand.kind_ == Kind::kAddressOf || operand.kind_ == Kind::kSymbol) {
    draft_.Require(!operand.negate_ && !operand.absolute_ && !operand.macro_accumulator_ && operand.row_ == 0 &&
                       operand.element_ == 0,
                   "an immediate or an address takes no modifier or position");
    if (operand.kind_ == Kind::kSymbol) return Symbol(operand);
    return operand.kind_ == Kind::kImmediate ? Immediate(operand) : InVariable(operand);
  }
  const bool in_variable = operand.kind_ == Kind::kVariable || operand.kind_ == Kind::kIndirect;
  visa::Operand lowered = operand.kind_ == Kind::kNull ? visa::Operand::Null(static_cast<visa::Type>(operand.type_))
                          : in_variable                ? InVariable(operand)
                                                       : Physical(operand);
  if (operand.macro_accumulator_) lowered.macro_acc = static_cast<int8_t>(macro & 15);
  if (operand.macro_accumulator_ == kNoAccumulator) lowered.macro_acc = visa::Operand::kNoAcc;
  if (!lowered.is_storage()) return lowered;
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

visa::Operand OperandLowering::Symbol(const Operand& operand) {
  visa::Operand lowered;
  if (!draft_.Require(operand.variable_.owner == draft_.owner(), "the symbol is not one of this builder's"))
    return lowered;
  lowered.kind = visa::OperandKind::kSymbol;
  lowered.type = static_cast<visa::Type>(operand.type_);
  lowered.id = static_cast<int32_t>(operand.value_);
  return lowered;
}

visa::Operand OperandLowering::Physical(const Operand& operand) {
  using Kind = Operand::Kind;
  const auto type = static_cast<visa::Type>(operand.type_);
  const auto numbered = [&](visa::File file, int registers, int register_bytes) {
    if (!draft_.RequireRange("the register's number", operand.value_, 0, registers - 1)) return visa::Operand();
    const int number = static_cast<int>(operand.value_);
    return file == visa::File::kSpecial ? visa::Operand::SpecialRegister(static_cast<visa::Special>(number), 0, type)
                                        : visa::Operand::Register(file, number * register_bytes, type);
  };
  switch (operand.kind_) {
    case Kind::kGrf:
      return numbered(visa::File::kGrf, kernel_.grf_count, kernel_.grf_bytes());
    case Kind::kAccumulator:
      return numbered(visa::File::kAccumulator, kAccumulators, kernel_.grf_bytes());
    case Kind::kFlag:
      return numbered(visa::File::kFlag,
                      kernel_.target->FileBytes(visa::File::kFlag, kernel_.grf_count) / visa::kFlagRegisterBytes,
                      visa::kFlagRegisterBytes);
    case Kind::kSpecial:
      return numbered(visa::File::kSpecial, static_cast<int>(Special::kS0) + 1, 0);
    default:
      const visa::Operand a0 = visa::Operand::Register(visa::File::kAddress, 0, type);
      return operand.kind_ == Kind::kAddress ? a0 : Through(a0, operand.value_);
  }
}

visa::Operand OperandLowering::Through(visa::Operand address, int64_t displacement) {
  draft_.RequireRange("an indirect offset", displacement, -kIndirectReachBytes, kIndirectReachBytes - 1);
  address.indirect = true;
  address.displacement = static_cast<int16_t>(displacement);
  return address;
}

visa::Operand OperandLowering::InVariable(const Operand& operand) {
  if (!draft_.RequireVariable(operand.variable_)) return visa::Operand();
  const visa::VarId id(operand.variable_.id);
  const visa::Variable& variable = kernel_.variables[id];
  const visa::Type type = operand.type_ == Type::kNone ? variable.type : static_cast<visa::Type>(operand.type_);
  visa::Operand lowered = visa::Operand::Variable(kernel_.RootOf(id), variable.file, variable.alias_offset, type);
  if (operand.kind_ == Operand::Kind::kIndirect) return Through(lowered, operand.value_);
  if (operand.kind_ == Operand::Kind::kAddressOf) {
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
