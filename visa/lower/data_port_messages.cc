// The descriptors carry the message type, which decides how channels map to bytes, and the sizes. They leave out
// what does not bear on registers, such as which atomic operation it is, so all of these are inexact.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "visa/ir/message.h"
#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/lower/send_builder.h"
#include "visa/lower/states.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr uint32_t kStatelessIndex = 0xFF;

constexpr uint32_t MessageType(uint32_t type) { return type << 14; }
uint32_t SizeCode(int count) { return std::countr_zero(static_cast<unsigned>(count)); }

int PowerOfTwo(std::string_view text, int most, Lowering& in) {
  const int count = ParseNumber(text, 1, most).value_or(0);
  if (IsPowerOfTwo(count)) return count;
  in.Fail(in.statement.mnemonic, Concat(in.statement.name, " needs a size that is a power of two up to ", most));
  return 1;
}

bool WritesMemory(const Lowering& in) {
  return Contains(in.statement.name, "scatter") || in.statement.name.ends_with("_st");
}

// The last operand is the data, which goes out or comes back.
void EmitTransfer(SendParts parts, int data_rows, Lowering& in) {
  const Operand data = ReadRaw(in.Word(std::max(1, Count(in.statement.operands)) - 1), in);
  if (WritesMemory(in)) parts.second = PayloadAt(data, data_rows, in);
  if (!WritesMemory(in)) parts.response = ResponseAt(data, data_rows, in);
  EmitSend(parts, in);
}

// An offset for the whole message, then one for each channel.
Payload OffsetAddresses(int first_word, Type type, Lowering& in, int scale = 1) {
  const Operand offset = ReadSource(in.Word(first_word), in);
  Operand addresses = AdjustAddresses(ReadRaw(in.Word(first_word + 1), in), type, 1, offset, in);
  addresses = AdjustAddresses(addresses, type, scale, Operand::Immediate(0, Type::kUD), in);
  return PayloadAt(addresses, VectorRows(SizeOf(type), 1, in), in);
}

// The SIMD mode, and the channels that are left out.
uint32_t UntypedBits(uint32_t channels, const Lowering& in) {
  return (in.statement.exec_size > 8 ? 1U : 2U) << 12 | (~channels & 0xF) << 8;
}

// gather4_scaled.RG (M1, 16) surface offset addresses data
void LowerUntyped(Lowering& in) {
  in.ExpectOperands(4);
  const uint32_t channels = ReadChannelMask(in.statement.suffix(0), in);
  SendParts parts{SharedFunction::kDc1, MessageType(WritesMemory(in) ? 0x09 : 0x01) | UntypedBits(channels, in)};
  parts.surface = ReadState(in.Word(0), in);
  parts.first = OffsetAddresses(1, Type::kUD, in);
  EmitTransfer(parts, VectorRows(4, std::popcount(channels), in), in);
}

// svm_gather4scaled.RG (M1, 16) offset addresses data
void LowerUntypedA64(Lowering& in) {
  in.ExpectOperands(3);
  const uint32_t channels = ReadChannelMask(in.statement.suffix(0), in);
  SendParts parts{SharedFunction::kDc1,
                  MessageType(WritesMemory(in) ? 0x19 : 0x11) | UntypedBits(channels, in) | kStatelessIndex};
  parts.first = OffsetAddresses(0, Type::kUQ, in);
  EmitTransfer(parts, VectorRows(4, std::popcount(channels), in), in);
}

// gather_scaled.2 (M1, 16) surface offset addresses data
// gather and scatter are the same, but count in elements.
void LowerByteScattered(Lowering& in) {
  in.ExpectOperands(4);
  const int bytes = PowerOfTwo(in.statement.suffix(0), 4, in);
  const uint32_t sizes = SizeCode(bytes) << 10 | (in.statement.exec_size > 8 ? 1 << 8 : 0);
  SendParts parts{SharedFunction::kDc0, MessageType(WritesMemory(in) ? 0xC : 0x4) | sizes};
  parts.surface = ReadState(in.Word(0), in);
  parts.first = OffsetAddresses(1, Type::kUD, in, in.statement.name.ends_with("_scaled") ? 1 : bytes);
  EmitTransfer(parts, VectorRows(4, 1, in), in);
}

// qw_gather.1 (M1, 16) surface addresses data
void LowerQwordScattered(Lowering& in) {
  in.ExpectOperands(3);
  SendParts parts{SharedFunction::kDc0, MessageType(WritesMemory(in) ? 0xD : 0x5)};
  parts.surface = ReadState(in.Word(0), in);
  parts.first = PayloadAt(ReadRaw(in.Word(1), in), VectorRows(4, 1, in), in);
  EmitTransfer(parts, VectorRows(8, PowerOfTwo(in.statement.suffix(0), 4, in), in), in);
}

// svm_gather.4.2 (M1, 16) addresses data: two blocks of four bytes. Blocks of one byte share a lane.
void LowerScatteredA64(Lowering& in) {
  in.ExpectOperands(2);
  const int block_bytes = PowerOfTwo(in.statement.suffix(0), 8, in);
  const int blocks = PowerOfTwo(in.statement.suffix(1), 8, in);
  const auto kind = static_cast<uint32_t>(block_bytes / 4);
  const uint32_t sizes = (in.statement.exec_size > 8 ? 1 << 12 : 0) | SizeCode(blocks) << 10 | kind << 8;
  SendParts parts{SharedFunction::kDc1, MessageType(WritesMemory(in) ? 0x1A : 0x10) | sizes | kStatelessIndex};
  parts.first = PayloadAt(ReadRaw(in.Word(0), in), VectorRows(8, 1, in), in);
  EmitTransfer(parts, kind == 0 ? VectorRows(std::max(4, blocks), 1, in) : VectorRows(block_bytes, blocks, in), in);
}

int ReadOwords(Lowering& in) {
  const std::vector<std::string_view> count = Split(in.Word(0), "()");
  return PowerOfTwo(count.empty() ? "" : count[0], 16, in);
}

uint32_t OwordSizeBits(int owords) { return (owords == 1 ? 0 : SizeCode(owords) + 1) << 8; }

// oword_ld (2) surface offset data
void LowerOwordBlock(Lowering& in) {
  constexpr int kOffsetByte = 8;
  in.ExpectOperands(4);
  const int owords = ReadOwords(in);
  const uint32_t type = WritesMemory(in) ? 8 : in.statement.name.ends_with("unaligned") ? 1 : 0;
  SendParts parts{SharedFunction::kDc0, MessageType(type) | kHasHeader | OwordSizeBits(owords)};
  parts.surface = ReadState(in.Word(1), in);
  parts.first = MakeHeader(HeaderBase::kR0, {{kOffsetByte, ReadSource(in.Word(2), in)}}, in);
  EmitTransfer(parts, in.RowsFor(owords * kOwordBytes), in);
}

// svm_block_ld (2) address data
void LowerOwordBlockA64(Lowering& in) {
  in.ExpectOperands(3);
  const int owords = ReadOwords(in);
  SendParts parts{SharedFunction::kDc1,
                  MessageType(WritesMemory(in) ? 0x15 : 0x14) | kHasHeader | OwordSizeBits(owords) | kStatelessIndex};
  parts.first = MakeHeader(HeaderBase::kZero, {{0, ReadSource(in.Word(1), in)}}, in);
  EmitTransfer(parts, in.RowsFor(owords * kOwordBytes), in);
}

// dword_atomic.add (M1, 16) surface addresses src0 src1 result
// svm_atomic.add (M1, 8) addresses result src0 src1
void LowerAtomic(Lowering& in) {
  const bool a64 = in.statement.name == "svm_atomic";
  in.ExpectOperands(a64 ? 4 : 5);
  const int lane_bytes = in.statement.HasSuffix("64") ? 8 : 4;
  SendParts parts{SharedFunction::kDc1, a64 ? MessageType(0x12) | (lane_bytes == 8 ? 1 << 12 : 0) : MessageType(0x02)};
  parts.surface = a64 ? Operand::Immediate(kStatelessIndex, Type::kUD) : ReadState(in.Word(0), in);
  parts.first = PayloadAt(ReadRaw(in.Word(a64 ? 0 : 1), in), VectorRows(a64 ? 8 : 4, 1, in), in);
  parts.second = Concatenate(std::array{ReadRaw(in.Word(2), in), ReadRaw(in.Word(3), in)}, lane_bytes, in);
  parts.response = ResponseAt(ReadRaw(in.Word(a64 ? 1 : 4), in), VectorRows(lane_bytes, 1, in), in);
  EmitSend(parts, in);
}

constexpr auto kDataPortRules = std::to_array<Rule>({
    {"gather4_scaled", LowerUntyped},
    {"scatter4_scaled", LowerUntyped},
    {"gather_scaled", LowerByteScattered},
    {"scatter_scaled", LowerByteScattered},
    {"gather", LowerByteScattered},
    {"scatter", LowerByteScattered},
    {"qw_gather", LowerQwordScattered},
    {"qw_scatter", LowerQwordScattered},
    {"svm_gather", LowerScatteredA64},
    {"svm_scatter", LowerScatteredA64},
    {"svm_gather4scaled", LowerUntypedA64},
    {"svm_scatter4scaled", LowerUntypedA64},
    {"svm_block_ld", LowerOwordBlockA64},
    {"svm_block_st", LowerOwordBlockA64},
    {"oword_ld", LowerOwordBlock},
    {"oword_ld_unaligned", LowerOwordBlock},
    {"oword_st", LowerOwordBlock},
    {"dword_atomic", LowerAtomic},
    {"svm_atomic", LowerAtomic},
});

}  // namespace

bool LowerDataPortMessage(Lowering& in) { return ApplyInexactRule(kDataPortRules, in); }

}  // namespace spillway::visa
