// Quantities of scratch memory, typed so that bytes and rows cannot be mixed up, and integer helpers.
#pragma once

#include <compare>
#include <cstdint>

namespace spillway {

template <typename Tag>
struct Quantity {
  int count = 0;

  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return {a.count + b.count}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return {a.count - b.count}; }
};

using Bytes = Quantity<struct BytesTag>;
// A row is one register of a file: a GRF, unless the context names another file.
using Rows = Quantity<struct RowsTag>;

constexpr Bytes ToBytes(Rows rows, int row_bytes) { return {rows.count * row_bytes}; }

constexpr int CeilDiv(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int RoundUp(int value, int multiple) { return CeilDiv(value, multiple) * multiple; }

// Without a population count, which is a library call on baseline x86-64.
constexpr bool IsPowerOfTwo(int value) { return value > 0 && (value & (value - 1)) == 0; }

// A word with its `count` lowest bits set. Counts outside 0..64 saturate.
constexpr uint64_t LowBits(int count) {
  if (count <= 0) return 0;
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Bits `begin` up to `end` of a word; the parts outside 0..64 are dropped.
constexpr uint64_t BitRange(int begin, int end) { return LowBits(end) & ~LowBits(begin); }

}  // namespace spillway
