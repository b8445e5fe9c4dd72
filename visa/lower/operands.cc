#include "visa/lower/operands.h"

#include <bit>

#include "absl/strings/numbers.h"
#include "visa/lower/predefined.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kMaxVisaStride = 64;
constexpr int kMaxDisplacement = 1024;

bool StartsNumber(std::string_view word) { return !word.empty() && (absl::ascii_isdigit(word[0]) || word[0] == '-'); }

// A name, then `(row,element)`, `(element)`, `.bytes` or nothing.
Operand TakeElement(Cursor& text, Lowering& in) {
  const Operand base = in.Lookup(text.TakeName());
  if (Cursor ahead = text; ahead.Take('.')) {
    const std::optional<int> bytes = ahead.TakeInteger(0, kMaxVariableBytes);
    if (bytes) text = ahead;
    return base.is_storage() ? base.Plus(bytes.value_or(0)) : base;
  }
  const std::vector<int> place = TakeNumbers(text, '(', ')', kMaxVariableBytes);
  if (place.empty() || !base.is_storage()) return base;
  return base.Plus((place.size() > 1 ? place[0] * in.grf_bytes() : 0) + place.back() * SizeOf(base.type));
}

// The part of `r[A0(1),8]` after the first bracket.
Operand TakeIndirect(Cursor& text, Lowering& in) {
  Operand operand = TakeElement(text, in);
  text.Take(',');
  text.SkipBlanks();
  const std::optional<int> displacement = text.TakeInteger(-kMaxDisplacement, kMaxDisplacement);
  if (!operand.is_direct(File::kAddress) || !displacement || !text.Take(']')) {
    return in.Fail(text.rest(), "expected r[ADDRESS(N),BYTES]");
  }
  operand.indirect = true;
  operand.displacement = static_cast<int16_t>(*displacement);
  return operand;
}

// The plainest region that reads the same elements.
Region Simplest(int vertical, int width, int horizontal, int exec_size) {
  if (exec_size == 1) return Region::Scalar();
  if (width == 1) return Region::Strided(vertical);
  if (width >= exec_size || vertical == width * horizontal) return Region::Strided(horizontal);
  return {static_cast<uint8_t>(vertical), static_cast<uint8_t>(width), static_cast<uint8_t>(horizontal)};
}

std::optional<Region> SourceRegion(const std::vector<int>& numbers, const Operand& operand, int exec_size) {
  if (numbers.empty()) return Region::Scalar();
  const int width = numbers[numbers.size() == 3 ? 1 : 0];
  if (!IsPowerOfTwo(width)) return std::nullopt;
  if (numbers.size() == 3) return Simplest(numbers[0], width, numbers[2], exec_size);
  if (numbers.size() == 1) return Simplest(0, width, 1, exec_size);  // an address operand states only its width
  if (!operand.indirect) return std::nullopt;
  return Region{Region::kPerAddress, static_cast<uint8_t>(width), static_cast<uint8_t>(numbers[1])};
}

// What follows the region: the type of an indirect operand, and otherwise nothing.
Operand FinishOperand(Operand operand, Cursor text, Lowering& in) {
  if (operand.indirect && text.Take(':')) operand.type = ParseType(text.TakeName()).value_or(Type::kNone);
  if (!text.done() || operand.type == Type::kNone) return in.Fail(text.rest(), "expected a region, or a type");
  return operand;
}

Operand ReadImmediate(std::string_view word, Lowering& in) {
  const size_t colon = word.find(':');
  const std::string_view number = word.substr(0, colon);
  const Type type =
      colon == std::string_view::npos ? Type::kD : ParseType(word.substr(colon + 1)).value_or(Type::kNone);
  Cursor text(number);
  const std::optional<int64_t> bits = text.TakeInteger();
  if (bits && text.done() && type != Type::kNone) {
    return Operand::Immediate(static_cast<uint64_t>(*bits) & LowBits(IsVector(type) ? 32 : 8 * SizeOf(type)), type);
  }
  if (float value = 0; type == Type::kF && absl::SimpleAtof(ToAbsl(number), &value)) {
    return Operand::Immediate(std::bit_cast<uint32_t>(value), type);
  }
  if (double value = 0; type == Type::kDF && absl::SimpleAtod(ToAbsl(number), &value)) {
    return Operand::Immediate(std::bit_cast<uint64_t>(value), type);
  }
  return in.Fail(word, "expected an immediate, such as 0x10:ud");
}

// `V1`, `V1[64]`, `V1+64` or `V1-64`, after the ampersand.
Operand ReadAddressOf(Cursor text, Lowering& in) {
  const Operand target = in.Lookup(text.TakeName());
  const bool bracket = text.Take('[');
  text.Take('+');
  const int bytes = text.TakeInteger(-kMaxVariableBytes, kMaxVariableBytes - 1).value_or(0);
  if (!target.is_variable() || bracket != text.Take(']') || !text.done())
    return in.Fail(text.rest(), "expected &NAME[BYTES]");
  Operand address;
  address.kind = OperandKind::kAddressOf;
  address.type = Type::kUW;
  address.id = target.id;
  address.displacement = static_cast<int16_t>(target.offset + bytes);
  return address;
}

}  // namespace

std::vector<int> TakeNumbers(Cursor& text, char open, char close, int most) {
  Cursor ahead = text;
  if (!ahead.Take(open)) return {};
  std::vector<int> numbers;
  do {
    ahead.SkipBlanks();
    const std::optional<int> number = ahead.TakeInteger(0, most);
    if (!number) return {};
    numbers.push_back(*number);
  } while (numbers.size() < 3 && (ahead.Take(',') || ahead.Take(';')));
  if (!ahead.Take(close)) return {};
  text = ahead;
  return numbers;
}

Operand ReadDst(std::string_view word, Lowering& in) {
  Cursor text(word);
  const Operand operand = text.Take("r[") ? TakeIndirect(text, in) : TakeElement(text, in);
  const std::vector<int> stride = TakeNumbers(text, '<', '>', kMaxVisaStride);
  if (stride.size() > 1) return in.Fail(word, "a destination's region is <stride>");
  return FinishOperand(operand.AsDst(stride.empty() || in.statement.exec_size == 1 ? 1 : stride[0]), text, in);
}

Operand ReadSource(std::string_view word, Lowering& in) {
  if (StartsNumber(word)) return ReadImmediate(word, in);
  Cursor text(word);
  if (text.Take('&')) return ReadAddressOf(text, in);
  const bool both = text.Take("(-abs)");
  const bool negate = both || text.Take("(-)") || text.Take("(~)");
  const bool absolute = both || text.Take("(abs)");
  Operand operand = text.Take("r[") ? TakeIndirect(text, in) : TakeElement(text, in);
  const std::optional<Region> region =
      SourceRegion(TakeNumbers(text, '<', '>', kMaxVisaStride), operand, in.statement.exec_size);
  if (!region)
    return in.Fail(word, "a source's region is <vertical;width,horizontal>, with a width that is a power of two");
  operand.negate = negate;
  operand.absolute = absolute;
  DefineBeforeRead(operand, in);
  return FinishOperand(operand.AsSource(*region), text, in);
}

Operand ReadRaw(std::string_view word, Lowering& in) {
  if (StartsNumber(word)) return ReadImmediate(word, in);
  Cursor text(word);
  const Operand operand = TakeElement(text, in);
  TakeNumbers(text, '<', '>', kMaxVisaStride);
  if (!text.done()) return in.Fail(word, "expected NAME.BYTES");
  if (!operand.is_storage()) return operand;
  DefineBeforeRead(operand, in);
  const bool general = operand.file == File::kGrf || operand.file == File::kSpecial;
  return general ? operand : in.Fail(word, "expected a general variable");
}

}  // namespace spillway::visa
