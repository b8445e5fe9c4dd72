#include "visa/sim/alu.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace spillway::visa::sim {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

bool IsWhole(Type type) { return IsInteger(type) || type == Type::kV || type == Type::kUV; }

uint64_t SignExtend(uint64_t bits, int width) {
  return static_cast<uint64_t>(static_cast<int64_t>(bits << (64 - width)) >> (64 - width));
}

Value Extended(Value value, Type type) {
  if (!IsSigned(type) && type != Type::kV) return value;
  const int width = type == Type::kV ? 4 : 8 * SizeOf(type);
  return {SignExtend(value.bits, width), SignExtend(value.defined, width), value.pointers};
}

Value Truncated(Value value, int width) {
  return Value::Partly(value.bits & LowBits(width), value.defined | ~LowBits(width));
}

// A source as the operation sees it. A modifier on a float only has to make it a different value.
Value Modified(Value value, const Operand& operand, Opcode opcode) {
  value = Extended(value, operand.type);
  if (!operand.negate && !operand.absolute) return value;
  if (!IsWhole(operand.type)) return Digest(value, Value::Known((operand.negate ? 1 : 0) + (operand.absolute ? 2 : 0)));
  if (IsLogic(opcode)) return Value::Partly(~value.bits, value.defined);
  if (!value.known()) return {};
  const bool flips = operand.negate != (operand.absolute && static_cast<int64_t>(value.bits) < 0);
  return Value::Known(flips ? 0 - value.bits : value.bits);
}

// A carry can spread an undefined bit upwards, but not downwards.
Value Carrying(uint64_t bits, Value a, Value b) {
  Value result = Value::Partly(bits, LowBits(std::countr_one(a.defined & b.defined)));
  result.pointers = a.pointers[0].valid() ? a.pointers : b.pointers;
  return result;
}

Value Shifted(const Instruction& inst, Value value, Value amount) {
  const int width = std::max({32, 8 * SizeOf(inst.src(0).type), 8 * SizeOf(inst.dst().type)});
  const uint64_t field = width - 1;
  if ((amount.defined & field) != field) return {};
  const uint64_t count = amount.bits & field;
  if (inst.opcode == Opcode::kShl) return Value::Partly(value.bits << count, ~(~value.defined << count));
  if (inst.opcode == Opcode::kAsr) {
    const auto shift = [&](uint64_t bits) { return static_cast<int64_t>(SignExtend(bits, width)) >> count; };
    return Value::Partly(shift(value.bits), shift(value.defined));
  }
  value = Truncated(value, width);
  return Value::Partly(value.bits >> count, ~(~value.defined >> count));
}

Value FirstSetBit(Value value) {
  const int zeros = std::countr_zero(static_cast<uint32_t>(value.bits));
  if (std::countr_one(value.defined) <= std::min(zeros, 31)) return {};
  return Value::Known(zeros == 32 ? kAllBits : zeros);
}

// Nothing for an operation that is only hashed.
std::optional<Value> IntegerResult(const Instruction& inst, Value a, Value b) {
  const uint64_t both = a.defined & b.defined;
  switch (inst.opcode) {
    case Opcode::kNot:
      return Value::Partly(~a.bits, a.defined);
    case Opcode::kAnd:
      return Value::Partly(a.bits & b.bits, both | (a.defined & ~a.bits) | (b.defined & ~b.bits));
    case Opcode::kOr:
      return Value::Partly(a.bits | b.bits, both | a.bits | b.bits);
    case Opcode::kXor:
      return Value::Partly(a.bits ^ b.bits, both);
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kAsr:
      return Shifted(inst, a, b);
    case Opcode::kAdd:
      return Carrying(a.bits + b.bits, a, b);
    case Opcode::kMul:
      return Carrying(a.bits * b.bits, a, b);
    case Opcode::kFbl:
      return FirstSetBit(a);
    default:
      return std::nullopt;
  }
}

bool ConditionHolds(Condition condition, int64_t a, int64_t b) {
  switch (condition) {
    case Condition::kZ:
    case Condition::kEq:
      return a == b;
    case Condition::kNz:
    case Condition::kNe:
      return a != b;
    case Condition::kGt:
      return a > b;
    case Condition::kGe:
      return a >= b;
    case Condition::kLt:
      return a < b;
    case Condition::kLe:
      return a <= b;
    default:
      return false;
  }
}

}  // namespace

uint64_t HashOfText(std::string_view text) {
  uint64_t hash = 0;
  for (const char c : text) hash = Mix(hash, static_cast<uint8_t>(c));
  return hash;
}

// Integer types stay out of the hash, so that a pass may widen an operand.
LaneFunction::LaneFunction(const Instruction& inst, uint64_t seed, bool exact)
    : inst_(inst), source_count_(Count(inst.sources())), exact_(exact), seed_(seed), operation_(seed) {
  const auto include = [this](auto part) { operation_ = Mix(operation_, static_cast<uint64_t>(part)); };
  include(inst.opcode);
  include(inst.function);
  include(inst.saturate);
  if (is_compare() || !inst.writes_flag()) include(inst.condition);
  if (!is_compare() && !IsWhole(inst.dst().type)) include(inst.dst().type);
  for (const Operand& source : inst.sources()) {
    if (IsWhole(source.type) || source.kind == OperandKind::kNull) continue;
    integer_sources_ = false;
    include(source.type);
  }
}

LaneOutputs LaneFunction::operator()(LaneInputs inputs) const {
  for (int i = 0; i < source_count_; ++i) inputs.sources[i] = Modified(inputs.sources[i], inst_.src(i), inst_.opcode);
  if (is_compare()) {
    const Value flag = Flag(inputs, {});
    return {flag.known() ? Value::Known(0 - flag.bits) : Value(), flag, {}};
  }
  const Value result = Result(inputs);
  return {result, inst_.writes_flag() ? Flag(inputs, result) : Value(), Digest(result, Value::Known(operation_))};
}

Value LaneFunction::HashOf(const LaneInputs& inputs) const {
  Value hash = Digest(Value::Known(operation_), inputs.accumulator);
  for (int i = 0; i < source_count_; ++i) hash = Digest(hash, inputs.sources[i]);
  return hash;
}

// What a mov of that source gives.
Value LaneFunction::Convert(int source, Value value) const {
  const Type from = inst_.src(source).type;
  const Type to = inst_.dst().type;
  if (!inst_.saturate && (from == to || (IsWhole(from) && IsWhole(to)))) return value;
  const auto code = [](Type type) { return IsWhole(type) ? 0 : static_cast<uint64_t>(type); };
  return Digest(Value::Known(Mix(Mix(Mix(seed_, code(from)), code(to)), inst_.saturate ? 1 : 0)), value);
}

Value LaneFunction::Result(const LaneInputs& inputs) const {
  if (inst_.opcode == Opcode::kMov) return Convert(0, inputs.sources[0]);
  if (inst_.opcode == Opcode::kSel && inst_.condition == Condition::kNone) {
    const int chosen = inputs.predicate.bits != 0 ? 0 : 1;
    return inputs.predicate.known() ? Convert(chosen, inputs.sources[chosen]) : Value();
  }
  if (integer_sources_ && IsWhole(inst_.dst().type) && !inst_.saturate) {
    if (const std::optional<Value> real = IntegerResult(inst_, inputs.sources[0], inputs.sources[1])) return *real;
  }
  return HashOf(inputs);
}

Value LaneFunction::Flag(const LaneInputs& inputs, Value result) const {
  const Type type = inst_.dst().type;
  const Value a = is_compare() ? inputs.sources[0] : Extended(Truncated(result, 8 * SizeOf(type)), type);
  const Value b = is_compare() ? inputs.sources[1] : Value::Known(0);
  const bool integers = is_compare() ? integer_sources_ : IsWhole(type);
  const bool tests_equality = inst_.condition == Condition::kEq || inst_.condition == Condition::kZ;
  // Comparing a register with itself reads the execution mask, whatever the register holds.
  if (is_compare() && integers && tests_equality && inst_.src(0) == inst_.src(1)) return Value::Known(1);
  if (!a.known() || !b.known()) return Value().Bit(0);
  if (integers && (exact_ || (tests_equality && a.bits == b.bits))) {
    const uint64_t bias = is_compare() && inst_.src(0).type == Type::kUQ ? uint64_t{1} << 63 : 0;
    return Value::Known(
        ConditionHolds(inst_.condition, static_cast<int64_t>(a.bits ^ bias), static_cast<int64_t>(b.bits ^ bias)) ? 1
                                                                                                                  : 0);
  }
  return Digest(Digest(Value::Known(Mix(operation_, static_cast<uint64_t>(inst_.condition))), a), b).Bit(0);
}

}  // namespace spillway::visa::sim
