#include "tools/emulate/machine/memory.h"

#include <algorithm>
#include <cstring>

#include "visa/support/random.h"
#include "visa/support/units.h"

namespace spillway::tools::emulate {
namespace {

// The top bits of a pointer may be a tag.
constexpr uint64_t kAddressMask = LowBits(48);

// Keeps the fraction and the sign of each float in `random`, and gives it one of the four exponents below a limit.
uint64_t RandomFloats(uint64_t random, int width, int fraction_bits, const Filling& filling) {
  const int bias = (1 << (width - fraction_bits - 2)) - 1;
  const uint64_t kept = LowBits(fraction_bits) | uint64_t{filling.negatives} << (width - 1);
  uint64_t word = 0;
  for (int at = 0; at < 64; at += width) {
    const uint64_t part = random >> at;
    const int exponent =
        std::clamp(bias + filling.exponent - 1, 4, 2 * bias) - static_cast<int>(part >> fraction_bits & 3);
    word |= ((part & kept) | static_cast<uint64_t>(exponent) << fraction_bits) << at;
  }
  return word;
}

uint64_t RandomIntegers(uint64_t random, int width, const Filling& filling) {
  const int used = std::min(width, 16);
  uint64_t word = 0;
  for (int at = 0; at < 64; at += width)
    word |= ((filling.least + ((random >> at & LowBits(used)) * filling.count >> used)) & LowBits(width)) << at;
  return word;
}

}  // namespace

uint64_t Filling::Word(uint64_t index) const {
  const uint64_t random = Mix(seed, index);
  switch (kind) {
    case Kind::kBits:
      return random;
    case Kind::kHalves:
      return RandomFloats(random, 16, 10, *this);
    case Kind::kFloats:
      return RandomFloats(random, 32, 23, *this);
    case Kind::kDoubles:
      return RandomFloats(random, 64, 52, *this);
    case Kind::kAnyFloats:
      return (random & (negatives ? 0x803F87FF81FF87FF : 0x003F07FF01FF07FF)) | 0x3FC030003E003000;
    default:
      return RandomIntegers(random, 8 << (static_cast<int>(kind) - static_cast<int>(Kind::kBytes)), *this);
  }
}

void Memory::Place(int region, std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  regions_[region].placed = std::move(bytes);
}

uint64_t Memory::Word(uint64_t index) const {
  const int region = RegionOf(index * 8);
  const Contents& contents = regions_[region];
  if (contents.written) {
    if (const auto found = written_.find(index); found != written_.end()) return found->second;
  }
  const uint64_t offset = index * 8 - BaseOf(region);
  if (offset >= contents.placed.size()) return contents.filling.Word(index);
  uint64_t word = 0;
  std::memcpy(&word, contents.placed.data() + offset, 8);
  return word;
}

uint64_t Memory::Load(uint64_t address, int size) const {
  address &= kAddressMask;
  const int skipped = static_cast<int>(address % 8);
  uint64_t value = Word(address / 8) >> 8 * skipped;
  if (skipped + size > 8) value |= Word(address / 8 + 1) << 8 * (8 - skipped);
  return value & LowBits(8 * size);
}

void Memory::Store(uint64_t address, int size, uint64_t value) {
  address &= kAddressMask;
  const int skipped = static_cast<int>(address % 8);
  if (skipped + size > 8) {
    Store(address, 8 - skipped, value);
    Store(address + 8 - skipped, size + skipped - 8, value >> 8 * (8 - skipped));
    return;
  }
  value &= LowBits(8 * size);
  const uint64_t word = (Word(address / 8) & ~(LowBits(8 * size) << 8 * skipped)) | value << 8 * skipped;
  written_[address / 8] = word;
  regions_[RegionOf(address)].written = true;
  if (RegionOf(address) == kPrivateRegion) return;
  history_ += Mix(Mix(epoch_ + size, address), value);
  ++stores_;
}

void Memory::PassBarrier(uint64_t kind) {
  epoch_ = Mix(epoch_, kind);
  history_ += epoch_;
}

uint64_t Memory::Digest() const {
  uint64_t digest = history_;
  for (const auto& [index, word] : written_) {
    if (RegionOf(index * 8) != kPrivateRegion) digest += Mix(Mix(0, index), word);
  }
  return digest;
}

std::optional<uint64_t> Memory::FirstDifference(const Memory& other) const {
  std::optional<uint64_t> first;
  for (const Memory* side : {this, &other}) {
    for (const auto& [index, word] : side->written_) {
      if (RegionOf(index * 8) == kPrivateRegion || Word(index) == other.Word(index)) continue;
      first = std::min(first.value_or(index * 8), index * 8);
    }
  }
  return first;
}

}  // namespace spillway::tools::emulate
