#include "regalloc/check/legality.h"

#include <algorithm>
#include <array>

#include "visa/ir/abi.h"
#include "visa/support/units.h"

namespace spillway::regalloc::check {
namespace {

constexpr int kChannelGroup = 4;
constexpr int kMostWidth = 16;
constexpr int kMostHorizontalStride = 4;
constexpr int kMostVerticalStride = 32;

// What moves, addresses, headers and guards are made of. Every platform has these.
bool IsSpillArithmetic(const Instruction& inst) {
  constexpr std::array kOfAddresses = {Opcode::kAdd, Opcode::kMul, Opcode::kShl, Opcode::kShr, Opcode::kAsr};
  if (inst.opcode == Opcode::kMov) return true;
  if (inst.opcode == Opcode::kCmp) return inst.src(0) == inst.src(1);
  const auto is_integer = [](const Operand& each) {
    return IsInteger(each.type) || each.type == Type::kV || each.type == Type::kUV;
  };
  return (IsLogic(inst.opcode) || std::ranges::count(kOfAddresses, inst.opcode) != 0) && is_integer(inst.dst()) &&
         std::ranges::all_of(inst.sources(), is_integer);
}

bool IsStride(int stride, int most) { return stride == 0 || (IsPowerOfTwo(stride) && stride <= most); }

bool IsLegalRegion(const Operand& source, int channels, int grf_bytes) {
  const Region region = source.region;
  if (!IsPowerOfTwo(region.width) || region.width > std::min(channels, kMostWidth)) return false;
  if (!IsStride(region.vertical, kMostVerticalStride) || !IsStride(region.horizontal, kMostHorizontalStride))
    return false;
  if (region.width == 1) return region.horizontal == 0;
  if (region.vertical == 0 && region.horizontal == 0) return false;
  if (region.width == channels && region.horizontal != 0 && region.vertical != region.width * region.horizontal)
    return false;
  // Only the vertical stride may cross into another GRF.
  const auto grf_of = [&](int channel) {
    return (source.offset + region.ElementOf(channel) * SizeOf(source.type)) / grf_bytes;
  };
  for (int first = 0; first < channels; first += region.width) {
    if (grf_of(first) != grf_of(first + region.width - 1)) return false;
  }
  return true;
}

std::string FaultInTypes(const Kernel& input, const Instruction& inst) {
  for (const Operand& operand : inst.operands) {
    const bool lacks = SizeOf(operand.type) == 8 && !input.target->intel().has_int64;
    if (lacks || operand.type == Type::kBF || operand.type > Type::kVF)
      return Concat("has the type :", NameOf(operand.type), ", which ", input.target->name(), " cannot move");
    if (IsVector(operand.type) && inst.exec_size > (operand.type == Type::kVF ? 4 : 8))
      return "has more channels than its packed immediate has elements";
    if (operand.is_immediate() && SizeOf(operand.type) == 1) return "has an immediate of one byte";
    if (operand.is_immediate() && SizeOf(operand.type) == 8 && inst.opcode != Opcode::kMov)
      return "has a 64-bit immediate, which only a mov takes";
  }
  int widest = 1;
  int narrowest = SizeOf(inst.dst().type);
  for (const Operand& source : inst.sources()) {
    widest = std::max(widest, SizeOf(source.type));
    narrowest = std::min(narrowest, SizeOf(source.type));
  }
  const int result = SizeOf(inst.dst().type);
  if (narrowest == 1 && std::max(widest, result) == 8) return "converts between bytes and 64 bits";
  if (inst.opcode == Opcode::kMul && SizeOf(inst.src(0).type) >= 4 && SizeOf(inst.src(1).type) >= 4)
    return "multiplies two dwords, which goes through the accumulator";
  // Bytes are computed as words.
  const int lane = inst.is_copy() ? widest : std::max(widest, 2);
  if (inst.dst().is_storage() && inst.exec_size > 1 && result < lane && inst.dst().region.vertical * result != lane)
    return "does not space its narrow results as its sources are";
  return {};
}

// The extended descriptor of a data-cache message has only its function and the length of its data, or leaves them out.
bool IsPlainExtendedDescriptor(const Operand& extended, int data_rows) {
  constexpr uint64_t kDataCache0 = 0xA;
  constexpr int kLengthShift = 6;
  const uint64_t length = uint64_t{static_cast<uint32_t>(data_rows)} << kLengthShift;
  return extended.is_immediate() &&
         (extended.bits() == 0 || extended.bits() == length || extended.bits() == (length | kDataCache0));
}

std::string FaultInLsc(const Kernel& input, const Instruction& send, const ScratchMessage& message) {
  constexpr uint32_t kReservedBits = 1U << 6 | 1U << 31;
  constexpr uint32_t kWideCachingBit = 1U << 16;  // it came with the immediate offsets
  const bool has_offsets = input.target->intel().lsc_immediate_offsets;
  if ((send.descriptor().bits() & (kReservedBits | (has_offsets ? 0 : kWideCachingBit))) != 0)
    return "sets reserved bits of its descriptor";
  if (!IsSplitSend(send.opcode) || !send.src(2).is_direct(File::kAddress) || SizeOf(send.src(2).type) != 4)
    return "must have the scratch surface in a dword of a0";
  if (!message.scattered && send.exec_size != 1) return "is transposed, so it must be SIMD1";
  if (message.scattered && send.exec_size > 2 * input.target->intel().native_simd) return "has too many channels";
  const bool in_reach = send.message_offset >= -kLscImmediateBias && send.message_offset < kLscImmediateBias;
  if (send.message_offset != 0 && (!has_offsets || !in_reach || send.message_offset % 4 != 0))
    return "cannot encode its immediate offset";
  return {};
}

// Caching is up to the allocator. A scale or another surface would change the address.
std::string FaultInGeneral(const Kernel& input, const Instruction& send, const ScratchMessage& message) {
  constexpr uint64_t kReservedBits = uint64_t{1} << 6 | uint64_t{0x1F} << 22 | ~uint64_t{0} << 44;
  const Operand surface = ScratchSurfaceInS0();
  if ((send.descriptor().bits() & kReservedBits) != 0) return "sets bits of its descriptor that change its address";
  if (!send.src(2).is_storage() || send.src(2).offset != surface.offset || send.src(4).present())
    return "must have the scratch surface, s0.7, as its one operand in s0";
  if (!message.scattered && send.exec_size != 1) return "is transposed, so it must be SIMD1";
  return message.scattered && send.exec_size > 2 * input.target->intel().native_simd ? "has too many channels" : "";
}

std::string FaultInBlockMessage(const Kernel& input, const Instruction& send, const ScratchMessage& message) {
  if (send.descriptor().bits() != EncodeScratch(message, input.grf_bytes()))
    return "sets bits of its descriptor that change what it does";
  if (IsSplitSend(send.opcode) && !IsPlainExtendedDescriptor(send.src(2), send.src1_rows))
    return "has an extended descriptor that is not that of a scratch message";
  if (send.exec_size != 8 && send.exec_size != 16) return "must be SIMD8 or SIMD16";
  if (send.message_offset != 0) return "cannot encode its immediate offset";
  return message.offset_bytes % input.grf_bytes() != 0 ? "has an offset that is not a whole number of GRFs" : "";
}

}  // namespace

std::string FaultInChannels(const Instruction& inst) {
  const bool aligned = inst.mask_offset % std::max<int>(inst.exec_size, kChannelGroup) == 0;
  return aligned ? "" : "has a mask offset that its execution size does not allow";
}

std::string FaultInArithmetic(const Kernel& input, const Instruction& inst) {
  if (inst.touches_accumulator()) return "is not in the input, and touches the accumulator";
  if (inst.dst().is_direct(File::kSpecial)) return "is not in the input, and writes a special register";
  if (!IsSpillArithmetic(inst) || inst.atomic || inst.hints != 0) return "is neither in the input nor spill code";
  if (inst.src(0).is_immediate() && inst.src(1).present()) return "has an immediate that is not its last source";
  const Operand& dst = inst.dst();
  if (dst.is_storage() && !IsStride(dst.region.vertical, kMostHorizontalStride))
    return "has a destination stride that the machine does not have";
  for (const Operand& source : inst.sources()) {
    if (source.is_storage() && !source.indirect && !IsLegalRegion(source, inst.exec_size, input.grf_bytes()))
      return "has a region that the machine does not have";
  }
  return FaultInTypes(input, inst);
}

std::string FaultInScratchSend(const Kernel& input, const Instruction& send, const ScratchMessage& message) {
  const int row = input.grf_bytes();
  if (!input.target->Has(message.form) || message.bytes > MaxMessageBytes(message.form, row))
    return Concat("is a message that ", input.target->name(), " does not have");
  if (message.general != input.options.efficient_64b || (input.needs_lsc_spills() && message.form != Message::kLsc))
    return "is a message that the kernel's options or attributes rule out";
  const auto is_modified = [](const Operand& operand) {
    return operand.negate || operand.absolute || operand.macro_acc != Operand::kPlain;
  };
  if (IsOrderedSend(send.opcode) || send.end_of_thread || send.saturate || send.atomic || send.hints != 0 ||
      send.writes_accumulator || std::ranges::any_of(send.operands, is_modified)) {
    return "has an option that a scratch message does not take";
  }
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  const int rows = CeilDiv(message.bytes, row);
  if ((!message.scattered && message.bytes % row != 0) || send.dst_rows != (message.write ? 0 : rows) ||
      send.src1_rows != (message.write ? rows : 0) || send.src0_rows != (message.scattered ? rows : 1) ||
      (!message.general && (ResponseRows(descriptor) != send.dst_rows || PayloadRows(descriptor) != send.src0_rows))) {
    return "has lengths that disagree with its descriptor";
  }
  if (!send[message.write ? Port::kSrc1 : Port::kDst].is_direct(File::kGrf)) return "has no data";
  if (message.general) return FaultInGeneral(input, send, message);
  return message.form == Message::kLsc ? FaultInLsc(input, send, message) : FaultInBlockMessage(input, send, message);
}

}  // namespace spillway::regalloc::check
