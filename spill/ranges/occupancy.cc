#include "spill/ranges/occupancy.h"

#include <algorithm>

namespace spillway::spill {
namespace {

uint64_t OrOf(const uint64_t* words, int begin, int end) {
  uint64_t all = 0;
  for (int i = begin; i < end; ++i) all |= words[i];
  return all;
}

}  // namespace

void Occupancy::Reset(int slots, int registers) {
  chunks_ = CeilDiv(slots + 1, kChunk);
  words_ = CeilDiv(registers, 64);
  slots_.assign(static_cast<size_t>(words_) * chunks_ * kChunk, 0);
  any_.assign(static_cast<size_t>(words_) * chunks_, 0);
  all_.assign(any_.size(), 0);
}

void Occupancy::Take(visa::Segment slots, int first, int count) {
  for (int word = first / 64; word <= (first + count - 1) / 64; ++word) {
    const uint64_t bits = BitRange(first - 64 * word, first + count - 64 * word);
    uint64_t* const plane = Plane(word);
    for (int chunk = slots.begin / kChunk; chunk * kChunk < slots.end; ++chunk) {
      const int begin = std::max(slots.begin, chunk * kChunk);
      const int end = std::min(slots.end, (chunk + 1) * kChunk);
      any_[word * chunks_ + chunk] |= bits;
      if (end - begin == kChunk) {
        all_[word * chunks_ + chunk] |= bits;
        continue;
      }
      for (int slot = begin; slot < end; ++slot) plane[slot] |= bits;
    }
  }
}

void Occupancy::Release(visa::Segment slots, int first, int count) {
  for (int word = first / 64; word <= (first + count - 1) / 64; ++word) {
    const uint64_t bits = BitRange(first - 64 * word, first + count - 64 * word);
    uint64_t* const plane = Plane(word);
    for (int chunk = slots.begin / kChunk; chunk * kChunk < slots.end; ++chunk) {
      uint64_t& all = all_[word * chunks_ + chunk];
      for (int slot = chunk * kChunk; slot < (chunk + 1) * kChunk; ++slot) {
        plane[slot] = slots.Covers(slot) ? plane[slot] & ~bits : plane[slot] | (all & bits);
      }
      all &= ~bits;
      any_[word * chunks_ + chunk] = all | OrOf(plane, chunk * kChunk, (chunk + 1) * kChunk);
    }
  }
}

RegisterSet Occupancy::TakenIn(visa::Segment slots) const {
  RegisterSet taken;
  if (slots.begin >= slots.end) return taken;
  const int first = slots.begin / kChunk;
  const int last = (slots.end - 1) / kChunk;
  for (int word = 0; word < words_; ++word) {
    const uint64_t* const plane = Plane(word);
    uint64_t bits = all_[word * chunks_ + first] | all_[word * chunks_ + last];
    bits |= OrOf(plane, slots.begin, std::min(slots.end, (first + 1) * kChunk));
    if (last != first) bits |= OrOf(&any_[word * chunks_], first + 1, last) | OrOf(plane, last * kChunk, slots.end);
    taken.word(word) = bits;
  }
  return taken;
}

}  // namespace spillway::spill
