#include "visa/ir/message.h"

#include <array>
#include <bit>

#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int Field(uint64_t descriptor, int high, int low) {
  return static_cast<int>((descriptor >> low) & LowBits(high - low + 1));
}
constexpr bool Bit(uint64_t descriptor, int bit) { return Field(descriptor, bit, bit) != 0; }
constexpr uint32_t Log2(int value) { return std::countr_zero(static_cast<unsigned>(value)); }

constexpr int kHeaderBit = 19;
constexpr int kLscTransposeBit = 15;
constexpr int kGeneralTransposeBit = 10;
constexpr int kGeneralOffsetBit = 27;
constexpr int kGeneralOffsetBits = 17;
constexpr int kLscStore = 4;
constexpr std::array kLscElements = {1, 2, 3, 4, 8, 16, 32, 64};

// The bytes for each channel of an address payload and of a data payload.
struct Pitches {
  int address = 0;
  int data = 0;
};

// The fields that the two layouts of an LSC descriptor have in different places.
struct LscAccess {
  int operation;
  int data_size;  // 2 for dwords, 3 for qwords, and above that less than a dword that is padded to one
  int elements;
  bool transposed;
  int address_bytes;
};

LscAccess DecodeAccess(uint32_t descriptor) {
  return {Field(descriptor, 5, 0), Field(descriptor, 11, 9), kLscElements[Field(descriptor, 14, 12)],
          Bit(descriptor, kLscTransposeBit), Field(descriptor, 8, 7) == 3 ? 8 : 4};
}

LscAccess DecodeGeneralAccess(uint64_t descriptor) {
  return {Field(descriptor, 5, 0), Field(descriptor, 13, 11), kLscElements[Field(descriptor, 9, 7)],
          Bit(descriptor, kGeneralTransposeBit), Field(descriptor, 15, 14) == 2 ? 8 : 4};
}

Pitches LscPitches(const LscAccess& access) {
  constexpr int kLastAtomic = 0x1A;
  constexpr std::array kDataBytes = {0, 0, 4, 8, 4, 4, 4, 0};
  const int operation = access.operation;
  const bool has_channel_mask = operation == 2 || operation == 6;  // in place of the transpose bit
  const bool block = operation == 1 || operation == 3 || operation == 5 || operation == 7;
  if (operation > kLastAtomic || block || (!has_channel_mask && access.transposed)) return {};
  return {access.address_bytes, kDataBytes[access.data_size]};
}

// Only the layouts of global memory, and the data of shared local memory, are known.
Pitches GeneralPitches(const Instruction& send) {
  const Pitches pitches = LscPitches(DecodeGeneralAccess(send.descriptor().bits()));
  if (send.shared_function() == SharedFunction::kSlm) return {0, pitches.data};
  return send.shared_function() == SharedFunction::kUgm ? pitches : Pitches{};
}

Pitches DataCache0Pitches(uint32_t descriptor) {
  const int type = Field(descriptor, 18, 14);
  const bool scattered = type == 0x3 || type == 0x4 || type == 0xB || type == 0xC;
  return scattered ? Pitches{4, 4} : Pitches{};
}

Pitches DataCache1Pitches(uint32_t descriptor) {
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

std::optional<ScratchMessage> DecodeLsc(const LscAccess& access, int exec_size) {
  const bool write = access.operation == kLscStore;
  if ((access.operation != 0 && !write) || (access.data_size != 2 && access.data_size != 3)) return std::nullopt;
  const int bytes = access.elements << access.data_size;
  if (access.transposed) return ScratchMessage{Message::kLsc, write, false, bytes, 0};
  if (!write || bytes != 4) return std::nullopt;
  return ScratchMessage{Message::kLsc, true, true, bytes * exec_size, 0};
}

std::optional<ScratchMessage> DecodeGeneral(uint64_t descriptor, int exec_size) {
  const LscAccess access = DecodeGeneralAccess(descriptor);
  std::optional<ScratchMessage> message = DecodeLsc(access, exec_size);
  if (!message || Field(descriptor, 15, 14) != 3) return std::nullopt;
  const int field = Field(descriptor, kGeneralOffsetBit + kGeneralOffsetBits - 1, kGeneralOffsetBit);
  const int sign = 1 << (kGeneralOffsetBits - 1);
  message->offset_bytes = ((field ^ sign) - sign) * (1 << access.data_size);
  message->general = true;
  return message;
}

// 64 elements is the most, so the largest message takes qwords.
int DataSizeOf(const ScratchMessage& message) {
  return !message.scattered && message.bytes > 4 * kLscElements.back() ? 3 : 2;
}

uint32_t ElementsFieldOf(const ScratchMessage& message) { return Log2(message.bytes >> DataSizeOf(message)) + 1; }

uint64_t EncodeGeneral(const ScratchMessage& message) {
  const int data_size = DataSizeOf(message);
  const uint64_t offset = static_cast<uint64_t>(message.offset_bytes >> data_size) & LowBits(kGeneralOffsetBits);
  const uint32_t shape = message.scattered ? 0 : 1U << kGeneralTransposeBit | ElementsFieldOf(message) << 7;
  return offset << kGeneralOffsetBit | 3U << 14 | data_size << 11 | shape | (message.write ? kLscStore : 0);
}

}  // namespace

bool OnlyLoads(const Instruction& send) {
  const uint64_t descriptor = send.descriptor().bits();
  const SharedFunction unit = send.shared_function();
  if (send.dst_rows == 0) return false;
  if (IsLsc(unit)) return Field(descriptor, 5, 0) < kLscStore;
  const int type = Field(descriptor, 18, 14);
  // Block and scattered reads.
  if (unit == SharedFunction::kDc0) return type <= 0x4;
  // Untyped, typed and A64 reads.
  if (unit == SharedFunction::kDc1) return type == 0x01 || type == 0x05 || type == 0x10 || type == 0x11 || type == 0x14;
  return unit == SharedFunction::kSmpl || unit == SharedFunction::kDcro;
}

PayloadLayout LayoutOf(const Instruction& send, Port port, int grf_bytes) {
  if (!send.descriptor().is_immediate()) return {};
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  const int header = port == Port::kSrc0 && Bit(descriptor, kHeaderBit) ? 1 : 0;
  const auto pick = [&](Pitches pitches, int header_rows) {
    // An unsplit write carries addresses and data in one payload.
    const bool mixed =
        port == Port::kSrc0 && pitches.address != pitches.data &&
        (send.src0_rows - header_rows) * grf_bytes > RoundUp(pitches.address * send.exec_size, grf_bytes);
    return mixed ? PayloadLayout{} : PayloadLayout{port == Port::kSrc0 ? pitches.address : pitches.data, header_rows};
  };
  if (IsGeneralSend(send.opcode)) return pick(GeneralPitches(send), 0);
  if (IsLsc(send.shared_function())) return pick(LscPitches(DecodeAccess(descriptor)), 0);
  switch (send.shared_function()) {
    case SharedFunction::kDc0:
      return pick(DataCache0Pitches(descriptor), header);
    case SharedFunction::kDc1:
      return pick(DataCache1Pitches(descriptor), header);
    case SharedFunction::kSmpl:
      return {Bit(descriptor, port == Port::kDst ? 30 : 29) ? 2 : 4, header};
    default:
      return {};
  }
}

uint64_t WideLscDescriptor(uint32_t descriptor) {
  const LscAccess access = DecodeAccess(descriptor);
  // The count of elements and the transpose bit stay together, and are the channel mask of a quad message.
  return access.operation | Field(descriptor, 15, 12) << 7 | access.data_size << 11 |
         (access.address_bytes == 8 ? 2 << 14 : 0);
}

uint64_t EncodeScratch(const ScratchMessage& message, int grf_bytes) {
  if (message.general) return EncodeGeneral(message);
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
  return 0x42008100 | response | ElementsFieldOf(message) << 12 | DataSizeOf(message) << 9 |
         (message.write ? kLscStore : 0);
}

std::optional<ScratchMessage> DecodeScratch(const Instruction& send) {
  if (!IsSend(send.opcode) || !send.descriptor().is_immediate()) return std::nullopt;
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  const bool is_global = send.shared_function() == SharedFunction::kUgm;
  if (IsGeneralSend(send.opcode))
    return is_global ? DecodeGeneral(send.descriptor().bits(), send.exec_size) : std::nullopt;
  if (send.shared_function() == SharedFunction::kDc0) return DecodeDataCache(descriptor);
  const bool surface_state = Field(descriptor, 30, 29) == 2 && Field(descriptor, 8, 7) == 2;
  return is_global && surface_state ? DecodeLsc(DecodeAccess(descriptor), send.exec_size) : std::nullopt;
}

std::optional<SendRows> RowsInDescriptors(const Instruction& send) {
  const bool has_data = IsSplitSend(send.opcode) && send.src(1).is_storage();
  if (IsGeneralSend(send.opcode)) return std::nullopt;
  if (!send.descriptor().is_immediate() || (has_data && !send.src(2).is_immediate())) return std::nullopt;
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  return SendRows{ResponseRows(descriptor), PayloadRows(descriptor),
                  has_data ? SecondPayloadRows(static_cast<uint32_t>(send.src(2).bits())) : 0};
}

}  // namespace spillway::visa
