#include "visa/sim/memory.h"

#include <algorithm>

#include "visa/support/random.h"

namespace spillway::visa::sim {
namespace {

constexpr uint8_t kWholeByte = 0xFF;

// A cell has one owner. Bits that two channels have passed over are safe with neither.
Cell MadeStale(Cell cell, int bits, int owner) {
  if (cell.stale != 0 && cell.owner != owner) return {};
  cell.stale = static_cast<uint8_t>(cell.stale | bits);
  cell.owner = static_cast<uint8_t>(owner);
  return cell;
}

}  // namespace

Cell InventedCell(uint64_t seed, int offset) { return {static_cast<uint8_t>(Mix(seed, offset)), kWholeByte, 0, 0, {}}; }

Extent Extent::Part(int offset, int length) const {
  if (!Holds(offset)) return {};
  return {base + offset, std::clamp(length, 0, size - offset)};
}

Extent Memory::Grow(int size) {
  const Extent added{Count(cells_), size};
  cells_.resize(cells_.size() + size);
  return added;
}

void Memory::ShrinkTo(int size) { cells_.resize(std::min(size, Count(cells_))); }

Value Memory::Load(Extent extent, int offset, int bytes, Channels active) const {
  Value value = Value::Known(0);
  for (int i = bytes - 1; i >= 0; --i) {
    const Cell cell = At(extent, offset + i).Under(active);
    value.bits = value.bits << 8 | cell.value;
    value.defined = value.defined << 8 | cell.defined;
    value.pointers[i / 2] = cell.pointer;
  }
  return value;
}

void Memory::Store(Extent extent, int offset, int bytes, Value value) {
  for (int i = 0; i < bytes; ++i) Set(extent, offset + i, CellOf(value, i));
}

void Memory::StoreBit(Extent extent, int bit, Value value) {
  const int shift = bit % 8;
  const auto with = [shift](uint8_t old, uint64_t bits) {
    return static_cast<uint8_t>((old & ~(1U << shift)) | (bits & 1) << shift);
  };
  const Cell old = At(extent, bit / 8);
  Set(extent, bit / 8,
      {with(old.value, value.bits), with(old.defined, value.defined), with(old.stale, 0), old.owner, {}});
}

std::vector<Cell> Memory::Read(Extent extent, int offset, int bytes, Channels active) const {
  std::vector<Cell> cells(bytes);
  for (int i = 0; i < bytes; ++i) cells[i] = At(extent, offset + i).Under(active);
  return cells;
}

std::vector<Cell> Memory::Copy(Extent extent) const {
  return {cells_.begin() + extent.base, cells_.begin() + extent.base + extent.size};
}

void Memory::Write(Extent extent, int offset, std::span<const Cell> cells) {
  const int begin = std::max(offset, 0);
  const int end = std::min(offset + Count(cells), extent.size);
  if (begin < end) std::copy_n(cells.begin() + (begin - offset), end - begin, cells_.begin() + extent.base + begin);
}

void Memory::Forget(Extent extent) { std::fill_n(cells_.begin() + extent.base, extent.size, Cell()); }

void Memory::Invent(Extent extent, uint64_t seed) {
  for (int i = 0; i < extent.size; ++i) Set(extent, i, InventedCell(seed, i));
}

void Memory::PassOver(Extent extent, int offset, int bytes, int channel) {
  for (int at = offset; at < offset + bytes; ++at) Set(extent, at, MadeStale(At(extent, at), kWholeByte, channel));
}

void Memory::PassOverBit(Extent extent, int bit, int channel) {
  Set(extent, bit / 8, MadeStale(At(extent, bit / 8), 1 << bit % 8, (channel - bit % 8) | Cell::kOwnerPerBit));
}

}  // namespace spillway::visa::sim
