// Messages that take coordinates: 2D blocks of memory, and images.
//
// An image has no contents. A read gives a hash of all that it sends, and a write stores such a hash.
#include <algorithm>

#include "tools/emulate/code/descriptors.h"
#include "tools/emulate/machine/execute.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {
namespace {

int PowerOfTwoFrom(int value) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value))); }

// How the elements of a 2D block lie in registers.
struct BlockLayout {
  BlockLayout(const Message& message, const uint8_t* header, int grf_bytes)
      : width(header[28] + 1), height(header[29] + 1), count((header[30] & 15) + 1), transposed(message.transposed) {
    packed = message.packs_rows ? 4 / message.memory_bytes : 1;
    pitch = PowerOfTwoFrom(transposed ? height : width);
    elements = RoundUp(pitch * (transposed ? width : RoundUp(height, packed)), grf_bytes / message.memory_bytes);
  }

  int IndexOf(int block, int x, int y) const {
    return block * elements + (transposed ? x * pitch + y : (y / packed * pitch + x) * packed + y % packed);
  }

  int width;
  int height;
  int count;  // of blocks side by side
  bool transposed;
  int packed;  // the rows that share a dword
  int pitch;
  int elements;  // of one block, with its padding
};

int ResponseRoom(const Thread& thread, const Message& message) {
  const int rows = message.open_ended ? thread.program.grf_count - message.dst.first : message.dst.rows.count;
  return std::max(rows, 0) * thread.grf_bytes;
}

uint64_t ImageKey(const Thread& thread, const Message& message, const uint8_t* payload) {
  uint64_t key = Mix(message.function, message.surface);
  if (message.surface_register >= 0) key = Mix(key, thread.Get<uint32_t>(message.surface_register));
  if (message.sampler_register >= 0) key = Mix(key, thread.Get<uint32_t>(message.sampler_register));
  const bool has_options = message.has_header && message.shape == Message::Shape::kImageLanes;
  return has_options ? Mix(key, LoadBytes(payload + 8, 4)) : key;
}

// A moderate number, as a float or as two halves.
uint64_t Texel(uint64_t key, int index) { return (Mix(key, index) & 0x01FF07FF) | 0x3E003000; }

void StoreToImage(Thread& thread, uint64_t key) {
  thread.memory.Store(BaseOf(kImageRegion) + (key & BitRange(3, 38)), 8, key);
}

void AccessImageBlock(Thread& thread, const Message& message, const uint8_t* payload) {
  const uint8_t* const place = payload + message.address_at;
  const int width = place[8] + 1;
  const int height = place[message.has_header ? 10 : 9] + 1;
  const int pitch = PowerOfTwoFrom(std::max(width, 4));
  uint64_t key = Mix(Mix(ImageKey(thread, message, payload), LoadBytes(place, 8)), width << 16 | height);
  if (message.action == Message::Action::kLoad) {
    const int bytes = std::min(pitch * height, ResponseRoom(thread, message));
    for (int at = 0; at < bytes; at += 4)
      thread.Set(message.dst.first * thread.grf_bytes + at, static_cast<uint32_t>(Texel(key, at)));
    return;
  }
  const int sent = (message.src0.rows + message.src1.rows).count * thread.grf_bytes - message.data_at;
  for (int at = 0; at < std::min(pitch * height, sent); ++at) {
    if (at % pitch < width) key = Mix(key, payload[message.data_at + at]);
  }
  StoreToImage(thread, key);
}

}  // namespace

void AccessRectangle(Thread& thread, const Message& message, const uint8_t* payload) {
  const bool loads = message.action == Message::Action::kLoad;
  const int room = loads ? ResponseRoom(thread, message)
                         : (message.src0.rows + message.src1.rows).count * thread.grf_bytes - message.data_at;
  if (room == 0) return;  // a prefetch
  const auto field = [&](int dword) { return SignExtend(LoadBytes(payload + 4 * dword, 4), 32); };
  const auto extent = [&](int dword) { return (field(dword) & 0xFFFFFF) + 1; };
  const BlockLayout layout(message, payload, thread.grf_bytes);
  const int size = message.memory_bytes;
  if (layout.count * layout.elements * size > room) return thread.Fail("has a block larger than its registers");
  uint8_t* const response = &thread.registers[message.dst.first * thread.grf_bytes];
  if (loads) std::fill_n(response, layout.count * layout.elements * size, 0);
  for (int y = 0; y < layout.height; ++y) {
    const int64_t row = field(6) + message.offset_y + y;
    if (row < 0 || row >= extent(3)) continue;
    for (int x = 0; x < layout.count * layout.width; ++x) {
      const int64_t byte = (field(5) + message.offset + x) * size;
      if (byte < 0 || byte + size > extent(2)) continue;
      const uint64_t address = LoadBytes(payload, 8) + row * extent(4) + byte;
      const int at = layout.IndexOf(x / layout.width, x % layout.width, y) * size;
      if (loads) {
        StoreBytes(response + at, size, thread.memory.Load(address, size));
      } else {
        thread.memory.Store(address, size, LoadBytes(payload + message.data_at + at, size));
      }
    }
  }
}

void AccessImage(Thread& thread, const Instruction& inst, Mask enabled, const uint8_t* payload) {
  const Message& message = thread.program.messages[inst.message];
  if (message.shape == Message::Shape::kImageBlock) return AccessImageBlock(thread, message, payload);
  const int grf_bytes = thread.grf_bytes;
  const int sent = (message.src0.rows + message.src1.rows).count * grf_bytes;
  const int size = message.register_bytes;
  const uint64_t image = ImageKey(thread, message, payload);
  for (Mask rest = enabled; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    uint64_t key = image;
    for (int at = (message.has_header ? grf_bytes : 0) + 4 * lane; at < sent; at += RoundUp(4 * inst.lanes, grf_bytes))
      key = Mix(key, LoadBytes(payload + at, 4));
    if (message.action != Message::Action::kLoad) StoreToImage(thread, key);
    const int pitch = RoundUp(size * inst.lanes, grf_bytes);
    for (int at = size * lane; at < message.dst.rows.count * grf_bytes; at += pitch)
      StoreBytes(&thread.registers[message.dst.first * grf_bytes + at], size, Texel(key, at / pitch));
  }
}

}  // namespace spillway::tools::emulate
