// Hashing and random numbers that are the same in every process and on every platform.
// Abseil's and the standard library's promise neither.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace spillway {

constexpr uint64_t Mix(uint64_t state, uint64_t value) {
  uint64_t x = (state ^ value) * 0x9E3779B97F4A7C15ULL + 0x632BE59BD9B4E019ULL;
  x = (x ^ (x >> 31)) * 0xD6E8FEB86659FD93ULL;
  return x ^ (x >> 29);
}

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(Mix(seed, 1)) {}

  uint64_t Next() { return Mix(seed_, Mix(++count_, 2)); }
  // A number from 0 up to, but without, `limit`.
  int Below(int limit) { return static_cast<int>(Next() % static_cast<uint64_t>(limit)); }
  int Between(int low, int high) { return low + Below(high - low + 1); }
  bool Percent(int chance) { return Below(100) < chance; }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(static_cast<int>(choices.size()))];
  }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

}  // namespace spillway
