// The simulator's storage: bytes that know which of their bits are defined.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "visa/support/id.h"
#include "visa/support/units.h"

namespace spillway::visa::sim {

// One bit for each SIMD channel.
using Channels = uint32_t;
inline constexpr int kChannelCount = 32;
inline constexpr int kDwordBytes = 4;

constexpr bool HasBit(uint64_t bits, int index) { return ((bits >> index) & 1) != 0; }

// An address is an offset into the variable that its pointer names, so it has the same value wherever the variable is.
using PointerId = Id<struct PointerTag>;

// One element. Undefined bits are zero.
struct Value {
  uint64_t bits = 0;
  uint64_t defined = 0;
  std::array<PointerId, 4> pointers;  // one for each word, since a wide copy moves several addresses at once

  static constexpr Value Known(uint64_t bits) { return {bits, ~uint64_t{0}, {}}; }
  static constexpr Value Partly(uint64_t bits, uint64_t defined) { return {bits & defined, defined, {}}; }

  bool known() const { return defined == ~uint64_t{0}; }
  bool Is(uint64_t expected) const { return known() && bits == expected; }
  Value Bit(int index) const { return Partly((bits >> index) & 1, (defined >> index) | ~uint64_t{1}); }
};

struct Cell {
  // Set in `owner` for a flag: bit i belongs to channel `owner + i`.
  static constexpr uint8_t kOwnerPerBit = 0x80;

  uint8_t value = 0;
  uint8_t defined = 0;
  // The bits that a masked write passed over. They read as undefined while their owner is off.
  uint8_t stale = 0;
  uint8_t owner = 0;
  PointerId pointer;

  // The cell as an instruction sees it while the `active` channels are on.
  Cell Under(Channels active) const {
    if (stale == 0) return *this;
    const Channels from_owner = active >> (owner & ~kOwnerPerBit);
    const Channels on = (owner & kOwnerPerBit) != 0 ? from_owner : 0 - (from_owner & 1);
    const auto kept = static_cast<uint8_t>(defined & (on | ~Channels{stale}));
    return {static_cast<uint8_t>(value & kept), kept, 0, 0, (on & 1) != 0 ? pointer : PointerId()};
  }
};

inline Cell CellOf(Value value, int byte) {
  const auto part = [byte](uint64_t bits) { return static_cast<uint8_t>(bits >> (8 * byte)); };
  return {part(value.bits), part(value.defined), 0, 0, value.pointers[byte / 2]};
}

// The cells of a variable or a register file. Outside it, reads are undefined and writes are lost.
struct Extent {
  int base = 0;
  int size = 0;

  bool Holds(int offset) const { return offset >= 0 && offset < size; }
  Extent Part(int offset, int length) const;
};

class Memory {
 public:
  // Adds undefined cells at the end.
  Extent Grow(int size);
  void ShrinkTo(int size);
  int size() const { return Count(cells_); }

  Cell At(Extent extent, int offset) const { return extent.Holds(offset) ? cells_[extent.base + offset] : Cell(); }
  void Set(Extent extent, int offset, Cell cell) {
    if (extent.Holds(offset)) cells_[extent.base + offset] = cell;
  }

  // Zero-extends.
  Value Load(Extent extent, int offset, int bytes, Channels active) const;
  void Store(Extent extent, int offset, int bytes, Value value);
  void StoreBit(Extent extent, int bit, Value value);

  std::vector<Cell> Read(Extent extent, int offset, int bytes, Channels active) const;
  std::vector<Cell> Copy(Extent extent) const;
  void Write(Extent extent, int offset, std::span<const Cell> cells);

  void Forget(Extent extent);
  // Defines every byte, as a function of `seed` and its offset.
  void Invent(Extent extent, uint64_t seed);

  // Notes that a masked write left these bytes, or this flag bit, to a channel that is off.
  void PassOver(Extent extent, int offset, int bytes, int channel);
  void PassOverBit(Extent extent, int bit, int channel);

 private:
  std::vector<Cell> cells_;
};

// The byte at `offset` of the arbitrary data that `seed` stands for.
Cell InventedCell(uint64_t seed, int offset);

}  // namespace spillway::visa::sim
