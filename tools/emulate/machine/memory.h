// All memory but scratch. It has no end: what has not been written is a function of its address.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"

namespace spillway::tools::emulate {

// What a buffer is filled with.
struct Filling {
  enum class Kind : uint8_t {
    kBits,
    kHalves,
    kFloats,
    kDoubles,
    kAnyFloats,  // moderate numbers, whichever type of float they are read as
    kBytes,
    kShorts,
    kInts,
    kLongs,
  };

  Kind kind = Kind::kBits;
  bool negatives = false;  // of floats
  int8_t exponent = 0;     // floats are below 2 to this power, and mostly near it
  uint16_t least = 0;      // of integers
  uint16_t count = 1;      // of different integers
  uint64_t seed = 0;

  // The eight bytes with that index.
  uint64_t Word(uint64_t index) const;
};

// The 48-bit address space is cut into regions, so that buffers lie too far apart for an index to join them.
inline constexpr int kRegionBits = 40;
inline constexpr int kRegions = 256;

enum Region : uint8_t {
  kLocalRegion = 1,
  kArgumentRegion,
  kPrivateRegion,  // private memory that is not in scratch, and stray indices into that which is
  kImageRegion,
  kOtherSurfaceRegion,
  kPrintfRegion,
  kFirstDataRegion,
  kFirstBufferRegion = 16,
};

// In the middle of the region, and with low bits of its own.
constexpr uint64_t BaseOf(int region) {
  const auto index = static_cast<uint64_t>(region);
  return index << kRegionBits | uint64_t{1} << (kRegionBits - 1) | index << 20;
}
constexpr int RegionOf(uint64_t address) { return static_cast<int>(address >> kRegionBits) % kRegions; }

class Memory {
 public:
  void Fill(int region, Filling filling) { regions_[region].filling = filling; }
  // The bytes at the region's base. The filling lies around them.
  void Place(int region, std::string bytes);

  // Of 1 to 8 bytes.
  uint64_t Load(uint64_t address, int size) const;
  void Store(uint64_t address, int size, uint64_t value);
  // Stores before and after a barrier are told apart, since other threads can.
  void PassBarrier(uint64_t kind);
  // Adds an effect that is not a plain store to the digest.
  void Note(uint64_t effect) { history_ += effect; }

  // These leave out private memory.
  int64_t stores() const { return stores_; }
  // Of every store, in any order, and of what is left in the end.
  uint64_t Digest() const;
  std::optional<uint64_t> FirstDifference(const Memory& other) const;

 private:
  struct Contents {
    Filling filling;
    std::string placed;
    bool written = false;
  };

  uint64_t Word(uint64_t index) const;

  std::array<Contents, kRegions> regions_;
  absl::flat_hash_map<uint64_t, uint64_t> written_;  // by the index of the word
  uint64_t epoch_ = 0;
  uint64_t history_ = 0;
  int64_t stores_ = 0;
};

}  // namespace spillway::tools::emulate
