// The messages of the load/store cache, in the forms of `send` and of `sendg`.
#include <bit>

#include "tools/emulate/code/descriptors.h"

namespace spillway::tools::emulate {
namespace {

constexpr int kLscLoadQuad = 2;
constexpr int kLscLoad2d = 3;
constexpr int kLscStore = 4;
constexpr int kLscStoreQuad = 6;
constexpr int kLscStore2d = 7;
constexpr int kLscFirstAtomic = 8;
constexpr int kLscLastAtomic = 26;
constexpr int kLscFence = 31;

int SignedField(uint64_t value, int low, int count) { return static_cast<int>(SignExtend(value >> low, count)); }

bool DecodeLscOperation(int operation, Message& message) {
  if (operation >= kLscFirstAtomic) {
    message.action = Message::Action::kAtomic;
    if (operation > kLscLastAtomic) return false;
    message.atomic = static_cast<Atomic>(operation - kLscFirstAtomic);
    return true;
  }
  message.action = operation < kLscStore ? Message::Action::kLoad : Message::Action::kStore;
  if (operation == kLscLoad2d || operation == kLscStore2d) message.shape = Message::Shape::kBlock2d;
  return operation % 4 != 1;  // strided
}

bool DecodeLscData(const Descriptors& descriptors, Message& message) {
  const bool general = descriptors.general;
  const int size = descriptors.Field(general ? 11 : 9, 3);
  if (size > 5) return false;
  message.memory_bytes = 1 << (size % 4);
  message.register_bytes = size < 4 ? message.memory_bytes : 4;
  const bool transposed = descriptors.Field(general ? 10 : 15, 1) != 0;
  const int operation = descriptors.Field(0, 6);
  if (message.shape == Message::Shape::kBlock2d) {
    message.transposed = transposed;
    message.packs_rows = descriptors.Field(general ? 9 : 7, 1) != 0;
    return size < 4 && !(message.packs_rows && (transposed || size > 1));
  }
  if (operation == kLscLoadQuad || operation == kLscStoreQuad) {
    const auto wanted = static_cast<unsigned>(descriptors.Field(general ? 7 : 12, 4));
    message.skipped = static_cast<uint8_t>(~wanted & 15);
    message.elements = std::popcount(wanted);
    return wanted != 0;
  }
  const int count = descriptors.Field(general ? 7 : 12, 3);
  message.elements = count < 4 ? count + 1 : 1 << (count - 1);
  if (transposed) message.shape = Message::Shape::kBlock;
  return message.action != Message::Action::kAtomic || (!transposed && count == 0);
}

bool DecodeSendAddress(const Descriptors& descriptors, const visa::Target& target, Message& message) {
  constexpr std::array kSpaces = {Message::Space::kFlat, Message::Space::kBindless, Message::Space::kScratch,
                                  Message::Space::kBindingTable};
  const uint32_t extended = descriptors.extended;
  const bool has_offsets = target.intel().lsc_immediate_offsets;
  const bool in_register = message.surface_register >= 0;
  message.space = kSpaces[descriptors.Field(29, 2)];
  message.default_caching = descriptors.Field(16, 4) == 0;
  if (message.shape == Message::Shape::kBlock2d) {
    message.offset = SignedField(extended, 12, 10);
    message.offset_y = SignedField(extended, 22, 10);
    return descriptors.unit == "tgm" || (message.space == Message::Space::kFlat && !in_register);
  }
  if (descriptors.Field(7, 2) < 2) return false;
  message.address_bytes = descriptors.Field(7, 2) == 2 ? 4 : 8;
  if (message.space == Message::Space::kFlat) {
    message.offset = has_offsets ? SignedField(extended, 12, 20) : 0;
    return !in_register;
  }
  if (message.space == Message::Space::kBindingTable) {
    message.surface = extended >> 24;
    message.offset = has_offsets ? SignedField(extended, 12, 12) : 0;
    if (message.surface == 255 && !in_register) message.space = Message::Space::kGeneralState;
    return true;
  }
  if (has_offsets) message.offset = SignedField(extended, 19, 13) * 16 + static_cast<int>(extended >> 12 & 15);
  return in_register;
}

bool DecodeSendgAddress(const Descriptors& descriptors, Message& message) {
  message.default_caching = descriptors.Field(16, 4) == 0;
  if (message.shape == Message::Shape::kBlock2d) {
    message.offset = SignedField(descriptors.main, 22, 12);
    message.offset_y = SignedField(descriptors.main, 34, 12);
    return descriptors.unit == "tgm" || message.surface_register < 0;
  }
  const int kind = descriptors.Field(14, 2);
  message.signed_address = kind == 1;
  message.address_bytes = kind == 2 ? 8 : 4;
  if (kind == 3) {
    message.space = Message::Space::kSurface;
    message.surface = descriptors.Field(22, 5);
  }
  message.offset = (kind == 3 ? SignedField(descriptors.main, 27, 17) : SignedField(descriptors.main, 22, 22)) *
                   message.memory_bytes;
  // The reader takes the scale from the comment.
  return (descriptors.Field(44, 2) != 0 || message.scale == 1) && descriptors.main >> 46 == 0 &&
         (kind != 3 || message.surface_register >= 0);
}

void LayOutLsc(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message) {
  const int grf_bytes = target.grf_bytes();
  const bool per_lane = message.shape == Message::Shape::kLanes;
  const int padded = descriptors.general ? lanes : std::max(lanes, target.intel().native_simd);
  message.pitch = RoundUp(padded * message.register_bytes, grf_bytes);
  message.data_at = message.gather_list < 0 ? message.src0.rows.count * grf_bytes
                                            : RoundUp((per_lane ? padded : 1) * message.address_bytes, grf_bytes);
  // A narrow message need not have room for all of its padding.
  const int rows = message.action == Message::Action::kLoad ? message.dst.rows.count : message.src1.rows.count;
  if (per_lane && !descriptors.general && message.action != Message::Action::kAtomic && rows >= message.elements)
    message.pitch = std::min(message.pitch, rows / message.elements * grf_bytes);
  if (per_lane && descriptors.general && message.dst.rows.count > 0)
    message.dst.rows = {message.elements * message.pitch / grf_bytes};
}

}  // namespace

bool DecodeLsc(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message) {
  const int operation = descriptors.Field(0, 6);
  if (operation == kLscFence) return true;
  if (!DecodeLscOperation(operation, message)) return false;
  if (descriptors.unit == "tgm") {
    const bool is_block = message.shape == Message::Shape::kBlock2d;
    message.shape = is_block ? Message::Shape::kImageBlock : Message::Shape::kImageLanes;
    message.function = descriptors.Field(0, 16);
    message.surface = descriptors.extended;
    message.address_at = is_block ? 20 : 0;
    message.data_at = message.src0.rows.count * target.grf_bytes();
    return true;
  }
  if (!DecodeLscData(descriptors, message)) return false;
  if (!(descriptors.general ? DecodeSendgAddress(descriptors, message)
                            : DecodeSendAddress(descriptors, target, message)))
    return false;
  if (descriptors.unit == "slm") message.space = Message::Space::kLocal;
  // The length field has no room for 32.
  if (message.shape == Message::Shape::kBlock2d && message.dst.rows.count == 31) message.dst.rows = {32};
  LayOutLsc(descriptors, lanes, target, message);
  return true;
}

}  // namespace spillway::tools::emulate
