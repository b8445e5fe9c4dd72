#include "tools/emulate/code/operand_reader.h"

#include <algorithm>

namespace spillway::tools::emulate {
namespace {

// In the order of Type.
constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"ub", "b", "uw", "w", "ud", "d", "uq", "q", "hf", "bf", "f", "df", "tf32", "u4", "s4", "u2", "s2"});

Type ReadType(Cursor& cursor, bool for_dpas) {
  const auto* const found = std::ranges::find(kTypeNames, cursor.Word());
  const auto type = static_cast<Type>(found - kTypeNames.begin());
  cursor.Require(found != kTypeNames.end() && (for_dpas || type < Type::kTf32));
  return cursor.failed() ? Type::kUd : type;
}

Operand ReadImmediate(Cursor& cursor, bool negative) {
  Operand operand{.kind = Operand::Kind::kImmediate};
  const bool hexadecimal = cursor.At("0x");
  const uint64_t value = cursor.Number();
  operand.bits = static_cast<int64_t>(negative ? 0 - value : value);
  cursor.Expect(":");
  if (cursor.At("v") || cursor.At("uv")) {
    const std::string_view name = cursor.Word();
    cursor.Require(name == "v" || name == "uv" || name == "vf");
    operand.kind = Operand::Kind::kVector;
    operand.stride = 1;
    operand.type = name == "v" ? Type::kW : name == "uv" ? Type::kUw : Type::kF;
    return operand;
  }
  operand.type = ReadType(cursor, false);
  // Only the bits of a float are exact.
  cursor.Require(!IsFloat(operand.type) || (hexadecimal && !negative));
  return operand;
}

// Where a register starts, and where its file ends.
ByteRange PlaceOfRegister(Cursor& cursor, const Program& program) {
  const std::string_view name = cursor.Letters();
  // `ce` has no number in some versions.
  const int number = name == "ce" && !cursor.AtDigit() ? 0 : cursor.UpTo(511);
  const auto file_bytes = [&](visa::File file) { return program.target->FileBytes(file, program.grf_count); };
  if (name == "r") return {number * program.grf_bytes(), kGrfSpace};
  if (name == "acc") return {kAccumulatorAt + number * program.grf_bytes(), kAccumulatorAt + kAccumulatorSpace};
  if (name == "f") return {kFlagsAt + number * 4, kFlagsAt + file_bytes(visa::File::kFlag)};
  cursor.Require(number == 0);
  if (name == "a") return {kAddressAt, kAddressAt + 64};
  if (name == "s") return {kScalarAt, kScalarAt + 64};
  if (name == "cr") return {kControlAt, kControlAt + 12};
  if (name == "sr") return {kStateAt, kStateAt + 16};
  if (name == "ce") return {kChannelEnableAt, kChannelEnableAt + 4};
  cursor.Require(name == "tm" || name == "msg");
  return {kZerosAt, kZerosAt + 32};
}

void ReadAddress(Cursor& cursor, Operand& operand) {
  operand.kind = Operand::Kind::kIndirect;
  operand.byte = kAddressAt + 2 * cursor.UpTo(31);
  if (cursor.Take(",") || cursor.Take("+") || cursor.At("-")) {
    cursor.SkipSpaces();
    operand.bits = static_cast<int64_t>(cursor.Number());
    cursor.Require(operand.bits >= -1024 && operand.bits < 1024);
  }
  cursor.Expect("]");
}

// One of <h>, <v;h>, <v;w,h> and <w,h>. An operand with none is packed.
void ReadRegion(Cursor& cursor, int lanes, Operand& operand) {
  operand.stride = 1;
  if (!cursor.Take("<")) return;
  const auto next = [&] { return static_cast<uint8_t>(cursor.UpTo(32)); };
  const uint8_t first = next();
  operand.stride = first;
  if (cursor.Take(",")) {
    cursor.Require(operand.kind == Operand::Kind::kIndirect && first > 0);
    operand.kind = Operand::Kind::kIndirectRows;
    operand.width = std::max<uint8_t>(first, 1);
    operand.horizontal = next();
    operand.stride = -1;
    cursor.Require(operand.byte + 2 * CeilDiv(lanes, operand.width) <= kAddressAt + 64);
  } else if (cursor.Take(";")) {
    const uint8_t second = next();
    if (cursor.Take(",")) {
      cursor.Require(second > 0);
      operand.vertical = first;
      operand.width = std::max<uint8_t>(second, 1);
      operand.horizontal = next();
      const bool even = second >= lanes || first == second * operand.horizontal;
      if (second != 1) operand.stride = even ? operand.horizontal : -1;
    } else if (second != 0) {
      cursor.Require(first >= second && first % second == 0);
      operand.stride = second;
    }
  }
  cursor.Expect(">");
}

}  // namespace

Operand ReadOperand(Cursor& cursor, const Program& program, const Instruction& inst) {
  Operand operand;
  operand.negate = cursor.Take("-");
  if (cursor.AtDigit()) return ReadImmediate(cursor, operand.negate);
  operand.invert = cursor.Take("~");
  operand.absolute = cursor.Take("(abs)");
  ByteRange file;
  int element = 0;
  if (cursor.Take("r[a0.")) {
    ReadAddress(cursor, operand);
  } else if (!cursor.Take("null")) {
    operand.kind = Operand::Kind::kDirect;
    file = PlaceOfRegister(cursor, program);
  }
  // The extra bits that the IEEE macros pass in `mme` registers are not needed here.
  if (cursor.Take(".mme")) {
    cursor.UpTo(7);
  } else if (!cursor.Take(".nomme") && cursor.Take(".")) {
    element = cursor.UpTo(255);
  }
  ReadRegion(cursor, inst.lanes, operand);
  if (!IsBranch(inst.opcode) || cursor.At(":")) {
    cursor.Expect(":");
    operand.type = ReadType(cursor, IsDpas(inst.opcode));
  }
  if (operand.kind != Operand::Kind::kDirect) return operand;
  // A flag is counted in halves, whatever the type.
  const bool is_flag = file.begin >= kFlagsAt && file.begin < kAddressAt;
  operand.byte = file.begin + (is_flag ? 2 * element : element * BitsOf(operand.type) / 8);
  const int lanes = IsArithmetic(inst.opcode) ? inst.lanes : 1;
  cursor.Require(operand.ByteOf(lanes - 1) + SizeOf(operand.type) <= file.end);
  return operand;
}

}  // namespace spillway::tools::emulate
