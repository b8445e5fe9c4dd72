// A fixed-width bit set with the word-parallel operations that register selection needs.
// std::bitset has no portable way to find a set bit, which is most of what we do.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "visa/support/check.h"
#include "visa/support/units.h"

namespace spillway {

template <int kBits>
class BitSet {
 public:
  static constexpr int kSize = kBits;
  static constexpr int kWords = kBits / 64;

  constexpr BitSet() = default;
  // Members that it has no room for are dropped.
  template <int kOtherBits>
  constexpr explicit BitSet(const BitSet<kOtherBits>& other) {
    for (int w = 0; w < kWords && w < other.kWords; ++w) words_[w] = other.word(w);
  }

  static constexpr BitSet Range(int begin, int end) {
    BitSet set;
    if (begin >= 0 && begin < end && end <= kBits && begin >> 6 == (end - 1) >> 6) {
      const uint64_t bits = ~uint64_t{0} >> (64 - (end - begin)) << (begin & 63);
      for (int w = 0; w < kWords; ++w) set.words_[w] = w == begin >> 6 ? bits : 0;
      return set;
    }
    for (int w = 0; w < kWords; ++w) set.words_[w] = BitRange(begin - 64 * w, end - 64 * w);
    return set;
  }

  // The positions that leave `remainder` when divided by `step`.
  static constexpr BitSet Every(int step, int remainder = 0) {
    BitSet set;
    if (step > 64 || !IsPowerOfTwo(step)) {
      for (int bit = remainder % step; bit < kBits; bit += step) set.Set(bit);
      return set;
    }
    const int first = remainder & (step - 1);
    set.words_.fill(kMultiples[std::countr_zero(static_cast<unsigned>(step))] << first);
    return set;
  }

  static constexpr BitSet OfWords(const std::array<uint64_t, kWords>& words) {
    BitSet set;
    set.words_ = words;
    return set;
  }

  constexpr const std::array<uint64_t, kWords>& words() const { return words_; }
  constexpr uint64_t& word(int w) { return words_[w]; }
  constexpr uint64_t word(int w) const { return words_[w]; }

  // The position must be one of the set's.
  constexpr bool Test(int bit) const { return (words_[WordOf(bit)] >> (bit & 63) & 1) != 0; }
  constexpr void Set(int bit) { words_[WordOf(bit)] |= uint64_t{1} << (bit & 63); }
  constexpr void Reset(int bit) { words_[WordOf(bit)] &= ~(uint64_t{1} << (bit & 63)); }
  constexpr void SetRun(int first, int count) {
    if ((first & 63) + count > 64) return void(*this |= Range(first, first + count));
    words_[WordOf(first)] |= ~uint64_t{0} >> (64 - count) << (first & 63);
  }
  // The numbers may be any.
  constexpr void ResetRange(int begin, int end) {
    end = end < kBits ? end : kBits;
    for (int w = begin > 0 ? begin >> 6 : 0; 64 * w < end; ++w) words_[w] &= ~BitRange(begin - 64 * w, end - 64 * w);
  }
  // Whether a number, which may be any, is a member.
  constexpr bool Contains(int number) const { return number >= 0 && number < kBits && Test(number); }

  constexpr bool Any() const {
    uint64_t all = 0;
    for (const uint64_t w : words_) all |= w;
    return all != 0;
  }
  constexpr bool None() const { return !Any(); }
  constexpr int Count() const {
    int count = 0;
    // std::popcount is a library call on baseline x86-64. Compilers know this form, and use the instruction if they
    // may.
    for (uint64_t w : words_) {
      if (w == 0) continue;
      w -= w >> 1 & 0x5555555555555555;
      w = (w & 0x3333333333333333) + (w >> 2 & 0x3333333333333333);
      count += static_cast<int>(((w + (w >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
    }
    return count;
  }

  // The lowest set position at or after `from`, or -1.
  constexpr int First(int from = 0) const {
    for (int w = from >> 6; w < kWords; ++w) {
      const uint64_t bits = words_[w] & ~LowBits(from - 64 * w);
      if (bits != 0) return 64 * w + std::countr_zero(bits);
    }
    return -1;
  }
  // The highest set position, or -1.
  constexpr int Last() const {
    for (int w = kWords - 1; w >= 0; --w) {
      if (words_[w] != 0) return 64 * w + 63 - std::countl_zero(words_[w]);
    }
    return -1;
  }

  // Calls `visit(position)` for each member, from the lowest up.
  template <typename Visit>
  constexpr void ForEach(Visit visit) const {
    for (int w = 0; w < kWords; ++w) {
      for (uint64_t bits = words_[w]; bits != 0; bits &= bits - 1) visit(64 * w + std::countr_zero(bits));
    }
  }

  // Position i of the result is position i + distance of this set. The distance may be negative.
  constexpr BitSet ShiftedDown(int distance) const {
    if (distance == 0) return *this;
    BitSet set;
    if (distance > 0 && distance < 64) {
      for (int w = 0; w < kWords; ++w) set.words_[w] = (words_[w] >> distance) | (WordOrZero(w + 1) << (64 - distance));
      return set;
    }
    if (distance < 0 && distance > -64) {
      for (int w = 0; w < kWords; ++w)
        set.words_[w] = (words_[w] << -distance) | (WordOrZero(w - 1) >> (64 + distance));
      return set;
    }
    const int whole = distance >> 6;
    const int part = distance & 63;
    for (int w = 0; w < kWords; ++w) {
      set.words_[w] = (WordOrZero(w + whole) >> part) | ((WordOrZero(w + whole + 1) << 1) << (63 - part));
    }
    return set;
  }

  // The positions at which `length` consecutive set bits begin.
  constexpr BitSet RunStarts(int length) const {
    BitSet starts = *this;
    for (int covered = 1; covered < length;) {
      const int step = covered < length - covered ? covered : length - covered;
      starts &= starts.ShiftedDown(step);
      covered += step;
    }
    return starts;
  }

  // The other way round: the positions that runs of `length` cover if they begin at the members.
  constexpr BitSet Runs(int length) const {
    BitSet covered = *this;
    for (int done = 1; done < length; done *= 2)
      covered |= covered.ShiftedDown(-(done < length - done ? done : length - done));
    return covered;
  }

  // Keeps only the members of `preferred`, unless that would leave none.
  constexpr void Prefer(const BitSet& preferred) {
    if (const BitSet both = *this & preferred; both.Any()) *this = both;
  }

  constexpr BitSet& operator&=(const BitSet& other) {
    for (int w = 0; w < kWords; ++w) words_[w] &= other.words_[w];
    return *this;
  }
  constexpr BitSet& operator|=(const BitSet& other) {
    for (int w = 0; w < kWords; ++w) words_[w] |= other.words_[w];
    return *this;
  }
  constexpr BitSet operator~() const {
    BitSet set;
    for (int w = 0; w < kWords; ++w) set.words_[w] = ~words_[w];
    return set;
  }
  friend constexpr BitSet operator&(BitSet a, const BitSet& b) { return a &= b; }
  friend constexpr BitSet operator|(BitSet a, const BitSet& b) { return a |= b; }
  friend constexpr bool operator==(const BitSet&, const BitSet&) = default;

 private:
  // The multiples of 1, 2, 4 and so on in one word.
  static constexpr std::array<uint64_t, 7> kMultiples = {
      ~uint64_t{0}, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101, 0x0001000100010001, 0x100000001, 1};

  static constexpr int WordOf(int bit) {
    SPILLWAY_CHECK(bit >= 0 && bit < kBits);
    return bit >> 6;
  }
  constexpr uint64_t WordOrZero(int w) const { return w >= 0 && w < kWords ? words_[w] : 0; }

  std::array<uint64_t, kWords> words_{};
};

// One bit for each register of a file.
using RegisterSet = BitSet<512>;
// Enough for most files, and one vector on any processor.
using SmallRegisterSet = BitSet<128>;

// For hot loops. Calls `work.operator()<Set>()`, with the smaller of the two if that has so many registers.
template <typename Work>
auto WithSetFor(int registers, Work work) {
  return registers <= SmallRegisterSet::kSize ? work.template operator()<SmallRegisterSet>()
                                              : work.template operator()<RegisterSet>();
}

}  // namespace spillway
