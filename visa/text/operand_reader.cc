#include "visa/text/operand_reader.h"

#include <bit>
#include <limits>

#include "absl/strings/numbers.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"
#include "visa/text/declare_reader.h"
#include "visa/text/refusals.h"

namespace spillway::visa {
namespace {

constexpr int kMaxStride = 32;
constexpr std::string_view kUnnamed =
    "this dump has unnamed temporaries, so it is ambiguous. Use a GenX_IR from November 2022 or later, which names "
    "them, or give spillsim the .visaasm file that IGC_ShaderDumpEnable=1 writes";

class OperandReader {
 public:
  OperandReader(Cursor& text, Scope& scope, Operand& operand) : text_(text), scope_(scope), operand_(operand) {}

  bool Read() {
    if (text_.Peek() == '&') return ReadAddressOf();
    if (text_.Peek() == '@') return ReadSymbol();
    if (StartsNumber()) return ReadImmediate();
    operand_.negate = text_.Take('-') || text_.Take('~');
    operand_.absolute = text_.Take("(abs)");
    if (!(text_.Take("r[") ? ReadIndirect() : ReadBase()) || !ReadRegion() || !ReadSuffixes()) return false;
    if (!operand_.indirect) operand_.offset += element_ * SizeOf(operand_.type);
    return true;
  }

 private:
  bool Fail(std::string_view cause) { return scope_.Fail(text_.rest(), cause); }
  int grf_bytes() const { return scope_.kernel.grf_bytes(); }

  bool StartsNumber() const {
    const std::string_view rest = text_.rest();
    const size_t digit = rest.starts_with('-') ? 1 : 0;
    return rest.size() > digit && absl::ascii_isdigit(rest[digit]);
  }

  bool ReadType() {
    if (!text_.Take(':')) return Fail("expected a type, such as :ud");
    const std::string_view name = text_.TakeName();
    operand_.type = ParseType(name).value_or(Type::kNone);
    return operand_.type != Type::kNone || scope_.Fail(name, WhyNoType(name));
  }

  bool ReadImmediate() {
    const std::string_view spelling = text_.TakeWhile([](char c) { return c != ':' && c != ' ' && c != '\t'; });
    if (!ReadType()) return false;
    const Type type = operand_.type;
    Cursor digits(spelling);
    const std::optional<int64_t> integer = digits.TakeInteger();
    const bool is_value = (type == Type::kF || type == Type::kDF) && !spelling.starts_with("0x");
    if (double real = 0; is_value && absl::SimpleAtod(ToAbsl(spelling), &real)) {
      const double limit = std::numeric_limits<float>::max();
      if (type == Type::kF && !(real >= -limit && real <= limit)) return scope_.Fail(spelling, "too large for :f");
      const uint64_t single = type == Type::kF ? std::bit_cast<uint32_t>(static_cast<float>(real)) : 0;
      operand_ = Operand::Immediate(type == Type::kF ? single : std::bit_cast<uint64_t>(real), type);
      return true;
    }
    if (!integer || !digits.done()) return scope_.Fail(spelling, Concat("'", spelling, "' is not a number"));
    const int bits = IsVector(type) ? 32 : 8 * SizeOf(type);
    const auto value = static_cast<uint64_t>(*integer);
    if ((value & ~LowBits(bits)) != 0 && (~value & ~LowBits(bits - 1)) != 0) {
      return scope_.Fail(spelling, Concat(spelling, " does not fit in :", NameOf(type)));
    }
    operand_ = Operand::Immediate(value & LowBits(bits), type);
    return true;
  }

  bool ReadSymbol() {
    const std::string_view start = text_.rest();
    const std::string_view body = text_.TakeWhile([](char c) { return c != ')'; });
    if (!text_.Take(')')) return Fail("expected ')' after the symbol");
    operand_.kind = OperandKind::kSymbol;
    operand_.id = scope_.kernel.text.Add(start.substr(0, body.size() + 1)).index();
    return ReadType();
  }

  // `&V+4`, or after allocation `&V(r10.0:f)+4`.
  bool ReadAddressOf() {
    text_.Take('&');
    const std::string_view name = text_.TakeName();
    const std::optional<Scope::Place> place = scope_.Resolve(name);
    if (!place) return scope_.Fail(name, name.empty() ? kUnnamed : Concat("'", name, "' is not declared"));
    operand_.kind = OperandKind::kAddressOf;
    operand_.id = place->root.index();
    if (text_.Take('(') && !ReadAddressLocation(place->offset)) return false;
    operand_.type = Type::kUW;
    text_.Take('+');
    const bool has_offset = StartsNumber();
    const std::optional<int> bytes =
        has_offset ? text_.TakeInteger(-kMaxVariableBytes, kMaxVariableBytes - place->offset) : 0;
    if (!bytes) return Fail("the offset is out of range");
    operand_.displacement = static_cast<int16_t>(place->offset + *bytes);
    scope_.names_variables |= !operand_.located;
    return true;
  }

  bool ReadAddressLocation(int alias_offset) {
    Cursor spelling = text_;
    text_.TakeWhile([](char c) { return c != ':'; });
    if (!ReadType()) return false;
    const std::optional<Operand> home = ParseAllocatedRegister(spelling, operand_.type, grf_bytes());
    if (!home || home->file != File::kGrf || !text_.Take(')')) return Fail("expected &NAME(rN.M:type)");
    operand_.located = true;
    operand_.offset = home->offset - alias_offset;
    return true;
  }

  // `r[A0(0,1), 64]` or `r[a0.1, 64]`.
  bool ReadIndirect() {
    if (!ReadBase()) return false;
    if (!operand_.is_storage()) return Fail("expected an address register");
    operand_.indirect = true;
    operand_.offset += element_ * SizeOf(Type::kUW);
    if (text_.Take(',')) {
      text_.SkipBlanks();
      const std::optional<int> bytes = text_.TakeInteger(-1024, 1023);
      if (!bytes) return Fail("expected a byte offset from -1024 to 1023");
      operand_.displacement = static_cast<int16_t>(*bytes);
    }
    return text_.Take(']') || Fail("expected ']'");
  }

  bool ReadBase() {
    const Cursor start = text_;
    const std::string_view name = text_.TakeName();
    if (text_.Peek() == '(') return ReadVariable(name);
    if (name == "null") {
      operand_.kind = OperandKind::kNull;
      return true;
    }
    operand_.kind = OperandKind::kRegister;
    if (ReadArchitectureRegister(name)) return true;
    text_ = start;
    // The type comes later, so count the sub-register in bytes for now.
    const std::optional<Operand> place = ParseAllocatedRegister(text_, Type::kUB, grf_bytes());
    if (!place) {
      return scope_.Fail(start.rest(), scope_.names.contains(name) ? Concat("expected ", name, "(row,element)")
                                                                   : "expected an operand");
    }
    operand_.file = place->file;
    operand_.offset = place->offset;
    if (place->file == File::kFlag) return true;
    element_ = place->file == File::kGrf ? place->offset % grf_bytes() : place->offset;
    operand_.offset -= element_;
    return true;
  }

  bool ReadArchitectureRegister(std::string_view name) {
    Cursor number(name);
    if (const std::optional<Special> special = ParseSpecial(name)) {
      operand_.file = File::kSpecial;
      operand_.id = static_cast<int>(*special);
    } else if (const std::optional<int> index = number.Take("acc") ? number.TakeInteger(0, 15) : std::nullopt) {
      operand_.file = File::kAccumulator;
      operand_.offset = *index * grf_bytes();
    } else {
      return false;
    }
    element_ = text_.Take('.') ? text_.TakeInteger(0, 63).value_or(0) : 0;
    return true;
  }

  bool ReadVariable(std::string_view name) {
    const std::optional<Scope::Place> place = scope_.Resolve(name);
    if (!place) return scope_.Fail(name, name.empty() ? kUnnamed : Concat("'", name, "' is not declared"));
    text_.Take('(');
    const std::optional<int> row = text_.TakeInteger(0, kMaxVariableBytes);
    const bool comma = text_.Take(',');
    text_.SkipBlanks();
    const std::optional<int> element = text_.TakeInteger(0, kMaxVariableBytes);
    if (!row || !comma || !element || !text_.Take(')')) return Fail("expected (row,element)");
    operand_.kind = OperandKind::kVariable;
    operand_.id = place->root.index();
    operand_.file = scope_.kernel.variables[place->root].file;
    operand_.offset = place->offset + *row * grf_bytes();
    element_ = *element;
    scope_.names_variables = true;
    return true;
  }

  bool ReadRegion() {
    operand_.region = Region::Strided(1);
    if (!text_.Take('<')) return true;
    const auto stride = [this] { return static_cast<uint8_t>(text_.TakeInteger(0, kMaxStride).value_or(0xFE)); };
    const uint8_t first = stride();
    const bool vertical = text_.Take(';');
    const uint8_t second = vertical ? stride() : 0;
    const bool comma = text_.Take(',');
    const uint8_t last = comma ? stride() : 0;
    if (first > kMaxStride || second > kMaxStride || last > kMaxStride || !text_.Take('>')) {
      return Fail("expected a region: <h>, <v;h>, <v;w,h> or <w,h>, with values up to 32");
    }
    operand_.style = comma ? RegionStyle::kFull : vertical ? RegionStyle::kVerticalHorizontal : RegionStyle::kStride;
    if (comma) {
      operand_.region = vertical ? Region{first, second, last} : Region{Region::kPerAddress, first, last};
    } else {
      const int width = second == 0 ? 1 : first == 0 ? kMaxStride : first / second;
      operand_.region = {first, static_cast<uint8_t>(width), second};
    }
    return operand_.region.width != 0 || Fail("a region's width is at least 1");
  }

  bool ReadSuffixes() {
    if (text_.Take(".noacc")) {
      operand_.macro_acc = Operand::kNoAcc;
    } else if (text_.Take(".acc")) {
      const std::optional<int> number = text_.TakeInteger(2, 9);
      if (!number) return Fail("expected .acc2 to .acc9");
      operand_.macro_acc = static_cast<int8_t>(*number & 15);
    }
    if (text_.Peek() == ':' || operand_.style != RegionStyle::kNone || element_ != 0) return ReadType();
    return true;
  }

  Cursor& text_;
  Scope& scope_;
  Operand& operand_;
  int element_ = 0;  // the sub-register, in elements of a type that is not yet known
};

}  // namespace

bool ReadOperand(Cursor& text, Scope& scope, Operand& operand) { return OperandReader(text, scope, operand).Read(); }

bool ReadFlag(Cursor& text, Scope& scope, Operand& flag) {
  const Cursor start = text;
  const std::string_view name = text.TakeName();
  if (const std::optional<Scope::Place> place = scope.Resolve(name)) {
    Cursor ahead = text;
    const std::optional<int> half = ahead.Take('.') ? ahead.TakeInteger(0, 1) : std::nullopt;
    if (half) text = ahead;
    const File file = scope.kernel.variables[place->root].file;
    flag = Operand::Variable(place->root, file, place->offset + 2 * half.value_or(0), Type::kUW);
    scope.names_variables = true;
    return true;
  }
  text = start;
  const std::optional<Operand> physical = ParseAllocatedRegister(text, Type::kUW, scope.kernel.grf_bytes());
  if (!physical || physical->file != File::kFlag) {
    return scope.Fail(start.rest(), name.empty() ? kUnnamed : Concat("'", name, "' is not a declared flag"));
  }
  flag = *physical;
  return true;
}

}  // namespace spillway::visa
