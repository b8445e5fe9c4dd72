// The operands that KernelBuilder takes. They are plain values, which the builder checks when it is given them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "spillway/types.h"

namespace spillway {

class Operand {
 public:
  Operand() = default;  // no operand
  // The start of the variable, with its type and one element for each channel. A variable of one element is
  // broadcast.
  Operand(Variable variable) : kind_(Kind::kVariable), variable_(variable) {}  // NOLINT(google-explicit-constructor)

  static Operand Null(Type type = Type::kUD) { return {Kind::kNull, type, 0}; }
  // For a floating-point or vector type, `value` holds the bits.
  static Operand Immediate(int64_t value, Type type = Type::kD) { return {Kind::kImmediate, type, value}; }
  static Operand Float(float value) { return Immediate(std::bit_cast<uint32_t>(value), Type::kF); }
  static Operand Grf(int number, Type type) { return {Kind::kGrf, type, number}; }
  static Operand Accumulator(int number, Type type) { return {Kind::kAccumulator, type, number}; }
  // At(0, 1) is the upper half.
  static Operand FlagRegister(int number, Type type = Type::kUW) { return {Kind::kFlag, type, number}; }
  static Operand AddressRegister(Type type = Type::kUW) { return {Kind::kAddress, type, 0}; }
  static Operand SpecialRegister(Special name, Type type) { return {Kind::kSpecial, type, static_cast<int>(name)}; }
  static Operand AddressOf(Variable variable, int bytes = 0) { return {Kind::kAddressOf, Type::kUW, bytes, variable}; }
  // The GRF bytes at `address` plus `bytes`. At() picks the word of `address`.
  static Operand Indirect(Variable address, Type type, int bytes = 0) {
    return {Kind::kIndirect, type, bytes, address};
  }
  // The same through a0 itself.
  static Operand IndirectThroughA0(Type type, int bytes = 0) { return {Kind::kIndirectThroughA0, type, bytes}; }

  // Starts `row` GRFs and `element` elements into the variable or register.
  Operand At(int row, int element = 0) const { return With(&Operand::row_, row).With(&Operand::element_, element); }
  Operand As(Type type) const { return With(&Operand::type_, type); }
  Operand Shaped(Region region) const { return With(&Operand::region_, std::optional(region)); }
  Operand Strided(int stride) const { return Shaped({stride, 1, 0}); }
  Operand Broadcast() const { return Strided(0); }
  Operand Negated() const { return With(&Operand::negate_, !negate_); }
  Operand Absolute() const { return With(&Operand::absolute_, true).With(&Operand::negate_, false); }
  // For madm, invm and rsqrtm: the accumulator, from 2 to 9, that has the extra bits, or kNoAccumulator.
  Operand Macro(int accumulator) const { return With(&Operand::macro_accumulator_, std::optional(accumulator)); }

 private:
  friend class OperandLowering;
  enum class Kind : uint8_t {
    kNone,
    kNull,
    kImmediate,
    kVariable,
    kAddressOf,
    kIndirect,
    kSymbol,
    kIndirectThroughA0,
    kFlag,
    kAddress,
    kGrf,
    kAccumulator,
    kSpecial
  };

  Operand(Kind kind, Type type, int64_t value, Variable variable = {})
      : kind_(kind), type_(type), variable_(variable), value_(value) {}

  template <typename T>
  Operand With(T Operand::*member, T value) const {
    Operand changed = *this;
    changed.*member = value;
    return changed;
  }

  Kind kind_ = Kind::kNone;
  Type type_ = Type::kNone;
  bool negate_ = false;
  bool absolute_ = false;
  Variable variable_;
  int row_ = 0;
  int element_ = 0;
  int64_t value_ = 0;  // an immediate, a register number, a displacement or a symbol
  std::optional<Region> region_;
  std::optional<int> macro_accumulator_;
};

// What G4 text spells `V(row,element)`.
inline Operand At(Variable variable, int row, int element = 0) { return Operand(variable).At(row, element); }

}  // namespace spillway
