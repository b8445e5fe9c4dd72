// The messages of the data ports that came before the load/store cache.
#include <bit>
#include <optional>

#include "tools/emulate/code/descriptors.h"

namespace spillway::tools::emulate {
namespace {

using PortAction = Message::Action;

bool DecodePortSurface(const Descriptors& descriptors, Message& message) {
  message.surface = descriptors.Field(0, 8);
  switch (message.surface) {
    case 251:
      message.space = Message::Space::kScratch;
      return message.surface_register >= 0;
    case 252:
      message.space = Message::Space::kBindless;
      return message.surface_register >= 0;
    case 254:
      message.space = Message::Space::kLocal;
      break;
    case 253:
    case 255:
      message.space = message.address_bytes == 8 ? Message::Space::kFlat : Message::Space::kGeneralState;
      break;
    default:
      message.space = Message::Space::kBindingTable;
  }
  return message.surface_register < 0;
}

bool DecodeHwords(const Descriptors& descriptors, const visa::Target& target, Message& message) {
  message.action = descriptors.Field(17, 1) != 0 ? PortAction::kStore : PortAction::kLoad;
  message.shape = Message::Shape::kBlock;
  message.space = Message::Space::kHeaderScratch;
  message.address_bytes = 0;
  message.offset = 32 * descriptors.Field(0, 12);
  message.elements = 8 << descriptors.Field(12, 2);
  message.masks_dwords = message.action == PortAction::kStore && target.intel().hword_write_obeys_mask;
  message.data_at = target.grf_bytes();
  return message.has_header && target.Has(visa::Message::kHword);
}

bool DecodeOwords(const Descriptors& descriptors, PortAction action, Message& message) {
  const int size = descriptors.Field(8, 3);
  message.action = action;
  message.shape = Message::Shape::kBlock;
  message.elements = size == 0 ? 4 : 2 << size;
  message.address_at = message.address_bytes == 8 ? 0 : 8;
  return message.has_header && size != 1 && size <= 5;
}

bool DecodeUntyped(const Descriptors& descriptors, PortAction action, Message& message) {
  message.action = action;
  message.skipped = static_cast<uint8_t>(descriptors.Field(8, 4));
  message.elements = 4 - std::popcount(message.skipped);
  return message.elements > 0;
}

bool DecodeScattered(int kind, int count, PortAction action, Message& message) {
  message.action = action;
  if (kind == 0) {
    message.memory_bytes = 1 << count;
    return count < 3;
  }
  message.memory_bytes = message.register_bytes = 2 << kind;
  message.elements = 1 << count;
  return kind < 3;
}

bool DecodePortAtomic(const Descriptors& descriptors, bool is_float, Message& message) {
  using enum Atomic;
  constexpr std::array<std::optional<Atomic>, 16> kIntegers = {
      std::nullopt, kAnd,         kOr,  kXor, kStore,       kIncrement,   kDecrement,   kAdd,
      kSubtract,    std::nullopt, kMax, kMin, kUnsignedMax, kUnsignedMin, kCompareSwap, std::nullopt};
  constexpr std::array<std::optional<Atomic>, 16> kFloats = {std::nullopt,      kFloatMax, kFloatMin,
                                                             kFloatCompareSwap, kFloatAdd, kFloatSubtract};
  const std::optional<Atomic> atomic = (is_float ? kFloats : kIntegers)[descriptors.Field(8, 4)];
  message.action = PortAction::kAtomic;
  message.atomic = atomic.value_or(kLoad);
  if (message.address_bytes == 8 && descriptors.Field(12, 1) != 0) message.memory_bytes = message.register_bytes = 8;
  return atomic.has_value();
}

bool DecodePortImage(const Descriptors& descriptors, PortAction action, Message::Shape shape, Message& message) {
  message.action = action;
  message.shape = shape;
  message.function = descriptors.Field(8, 11);
  return true;
}

bool DecodePort0(const Descriptors& descriptors, Message& message) {
  const int type = descriptors.Field(14, 4);
  const PortAction action = type < 8 ? PortAction::kLoad : PortAction::kStore;
  if (type == 0 || type == 8) message.scale = 16;
  if (type == 0 || type == 1 || type == 8) return DecodeOwords(descriptors, action, message);
  return (type == 4 || type == 12) && DecodeScattered(0, descriptors.Field(10, 2), action, message);
}

bool DecodePort1(const Descriptors& descriptors, Message& message) {
  const int type = descriptors.Field(14, 5);
  if (type >= 0x10 && type != 0x1B) message.address_bytes = 8;
  switch (type) {
    case 0x01:
    case 0x11:
      return DecodeUntyped(descriptors, PortAction::kLoad, message);
    case 0x09:
    case 0x19:
      return DecodeUntyped(descriptors, PortAction::kStore, message);
    case 0x02:
    case 0x12:
    case 0x1B:
    case 0x1D:
      return DecodePortAtomic(descriptors, type > 0x12, message);
    case 0x04:
    case 0x0A:
      return DecodePortImage(descriptors, type == 0x04 ? PortAction::kLoad : PortAction::kStore,
                             Message::Shape::kImageBlock, message);
    case 0x05:
    case 0x0D:
      return DecodePortImage(descriptors, type == 0x05 ? PortAction::kLoad : PortAction::kStore,
                             Message::Shape::kImageLanes, message);
    case 0x10:
    case 0x1A:
      return DecodeScattered(descriptors.Field(8, 2), descriptors.Field(10, 2),
                             type == 0x10 ? PortAction::kLoad : PortAction::kStore, message);
    case 0x14:
    case 0x15:
      return descriptors.Field(11, 2) < 2 &&
             DecodeOwords(descriptors, type == 0x14 ? PortAction::kLoad : PortAction::kStore, message);
    default:
      return false;
  }
}

}  // namespace

bool DecodeDataPort(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message) {
  const int grf_bytes = target.grf_bytes();
  const bool is_port0 = descriptors.unit != "dc1";
  message.has_header = descriptors.Field(19, 1) != 0;
  if (is_port0 && descriptors.Field(18, 1) != 0) return DecodeHwords(descriptors, target, message);
  if (is_port0 && descriptors.Field(14, 4) == 7) return true;  // a fence
  if (!(is_port0 ? DecodePort0(descriptors, message) : DecodePort1(descriptors, message))) return false;
  message.data_at = message.has_header ? grf_bytes : 0;
  if (message.shape == Message::Shape::kLanes) {
    const int padded = std::max(lanes, 8);
    message.address_at = message.data_at;
    message.data_at += RoundUp(padded * message.address_bytes, grf_bytes);
    message.pitch = RoundUp(padded * message.register_bytes, grf_bytes);
  }
  return DecodePortSurface(descriptors, message);
}

}  // namespace spillway::tools::emulate
