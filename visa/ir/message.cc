#include "visa/ir/message.h"

#include <array>
#include <bit>

#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int Field(uint32_t descriptor, int high, int low) {
  return static_cast<int>((descriptor >> low) & LowBits(high - low + 1));
}
constexpr bool Bit(uint32_t descriptor, int bit) { return Field(descriptor, bit, bit) != 0; }
constexpr uint32_t Log2(int value) { return std::countr_zero(static_cast<unsigned>(value)); }

constexpr int kHeaderBit = 19;
constexpr int kLscTransposeBit = 15;
constexpr int kLscStore = 4;
constexpr std::array kLscElements = {1, 2, 3, 4, 8, 16, 32, 64};

// The bytes for each channel of an address payload and of a data payload.
struct Lanes {
  int address = 0;
  int data = 0;
};

Lanes LscLanes(uint32_t descriptor) {
  constexpr int kLastAtomic = 0x1A;
  constexpr std::array kDataBytes = {0, 0, 4, 8, 4, 4, 4, 0};
  const int operation = Field(descriptor, 5, 0);
  const bool has_channel_mask = operation == 2 || operation == 6;  // in place of the transpose bit
  const bool block = operation == 1 || operation == 3 || operation == 5 || operation == 7;
  if (operation > kLastAtomic || block || (!has_channel_mask && Bit(descriptor, kLscTransposeBit))) return {};
  return {Field(descriptor, 8, 7) == 3 ? 8 : 4, kDataBytes[Field(descriptor, 11, 9)]};
}

Lanes DataCache0Lanes(uint32_t descriptor) {
  const int type = Field(descriptor, 18, 14);
  const bool scattered = type == 0x3 || type == 0x4 || type == 0xB || type == 0xC;
  return scattered ? Lanes{4, 4} : Lanes{};
}

Lanes DataCache1Lanes(uint32_t descriptor) {
  switch (Field(descriptor, 18, 14)) {
    case 0x01:  // untyped read, atomic and write
    case 0x02:
    case 0x09:
      return {4, 4};
    case 0x10:  // A64 gather and scatter. Only byte elements are padded to a dword.
    case 0x1A:
      if (Field(descriptor, 9, 8) == 0) return {8, Field(descriptor, 11, 10) == 3 ? 8 : 4};
      return {8, Field(descriptor, 9, 8) == 2 ? 8 : 4};
    case 0x11:  // A64 untyped read and write
    case 0x19:
      return {8, 4};
    case 0x12:  // A64 atomic
      return {8, Bit(descriptor, 12) ? 8 : 4};
    default:
      return {};
  }
}

std::optional<ScratchMessage> DecodeDataCache(uint32_t descriptor) {
  if (!Bit(descriptor, kHeaderBit)) return std::nullopt;
  if (Bit(descriptor, 18)) {
    return ScratchMessage{Message::kHword, Bit(descriptor, 17), false, kHwordBytes << Field(descriptor, 13, 12),
                          kHwordBytes * Field(descriptor, 11, 0)};
  }
  const int type = Field(descriptor, 18, 14);
  const int size = Field(descriptor, 10, 8);
  if (Field(descriptor, 7, 0) != 0xFF || (type != 0 && type != 8) || size < 2 || size > 4) return std::nullopt;
  return ScratchMessage{Message::kOword, type == 8, false, kOwordBytes << (size - 1), 0};
}

std::optional<ScratchMessage> DecodeLsc(uint32_t descriptor, int exec_size) {
  const int operation = Field(descriptor, 5, 0);
  const int data = Field(descriptor, 11, 9);
  const bool surface_state = Field(descriptor, 30, 29) == 2 && Field(descriptor, 8, 7) == 2;
  if ((operation != 0 && operation != kLscStore) || !surface_state || (data != 2 && data != 3)) return std::nullopt;
  const int bytes = (1 << data) * kLscElements[Field(descriptor, 14, 12)];
  if (Bit(descriptor, kLscTransposeBit)) return ScratchMessage{Message::kLsc, operation == kLscStore, false, bytes, 0};
  if (operation != kLscStore || bytes != 4) return std::nullopt;
  return ScratchMessage{Message::kLsc, true, true, bytes * exec_size, 0};
}

}  // namespace

PayloadLayout LayoutOf(const Instruction& send, Port port, int grf_bytes) {
  if (!send.descriptor().is_immediate()) return {};
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  const int header = port == Port::kSrc0 && Bit(descriptor, kHeaderBit) ? 1 : 0;
  const auto pick = [&](Lanes lanes, int header_rows) {
    // An unsplit write carries addresses and data in one payload.
    const bool mixed = port == Port::kSrc0 && lanes.address != lanes.data &&
                       (send.src0_rows - header_rows) * grf_bytes > RoundUp(lanes.address * send.exec_size, grf_bytes);
    return mixed ? PayloadLayout{} : PayloadLayout{port == Port::kSrc0 ? lanes.address : lanes.data, header_rows};
  };
  if (IsLsc(send.shared_function())) return pick(LscLanes(descriptor), 0);
  switch (send.shared_function()) {
    case SharedFunction::kDc0:
      return pick(DataCache0Lanes(descriptor), header);
    case SharedFunction::kDc1:
      return pick(DataCache1Lanes(descriptor), header);
    case SharedFunction::kSmpl:
      return {Bit(descriptor, port == Port::kDst ? 30 : 29) ? 2 : 4, header};
    default:
      return {};
  }
}

int MaxMessageBytes(Message form, int grf_bytes) {
  if (form == Message::kLsc) return 8 * grf_bytes;
  return form == Message::kHword ? 8 * kHwordBytes : 8 * kOwordBytes;
}

uint32_t EncodeScratch(const ScratchMessage& message, int grf_bytes) {
  const auto rows = static_cast<uint32_t>(message.bytes / grf_bytes);
  const uint32_t response = message.write ? 0 : rows << 20;
  if (message.form == Message::kHword) {
    const uint32_t base = message.write ? 0x020F0000 : 0x020C0000;
    return base | response | Log2(message.bytes / kHwordBytes) << 12 | message.offset_bytes / kHwordBytes;
  }
  if (message.form == Message::kOword) {
    return (message.write ? 0x020A00FF : 0x020800FF) | response | (Log2(message.bytes / kOwordBytes) + 1) << 8;
  }
  if (message.scattered) return 0x40000504 | rows << 25;
  // 64 elements is the most, so the largest message takes qwords.
  const bool qwords = message.bytes > 4 * kLscElements.back();
  const uint32_t elements = Log2(message.bytes / (qwords ? 8 : 4)) + 1;
  return 0x42008100 | response | elements << 12 | (qwords ? 3U : 2U) << 9 | (message.write ? kLscStore : 0);
}

std::optional<ScratchMessage> DecodeScratch(const Instruction& send) {
  if (!IsSend(send.opcode) || !send.descriptor().is_immediate()) return std::nullopt;
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  if (send.shared_function() == SharedFunction::kDc0) return DecodeDataCache(descriptor);
  if (send.shared_function() == SharedFunction::kUgm) return DecodeLsc(descriptor, send.exec_size);
  return std::nullopt;
}

std::optional<SendRows> RowsInDescriptors(const Instruction& send) {
  const bool has_data = IsSplitSend(send.opcode) && send.src(1).is_storage();
  if (!send.descriptor().is_immediate() || (has_data && !send.src(2).is_immediate())) return std::nullopt;
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  return SendRows{ResponseRows(descriptor), PayloadRows(descriptor),
                  has_data ? SecondPayloadRows(static_cast<uint32_t>(send.src(2).bits())) : 0};
}

}  // namespace spillway::visa
