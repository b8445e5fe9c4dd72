// Which registers are taken in each slot.
//
// This is the interference graph of a kernel in its compact form: two pieces interfere if their slots overlap, so
// the registers of all of a piece's neighbours are one OR over its slots. Summaries of runs of slots make that
// quick for long pieces.
#pragma once

#include <cstdint>
#include <vector>

#include "visa/analysis/steps.h"
#include "visa/support/bit_set.h"

namespace spillway::spill {

class Occupancy {
 public:
  void Reset(int slots, int registers);

  void Take(visa::Segment slots, int first, int count);
  void Release(visa::Segment slots, int first, int count);
  // The registers that are taken in any of the slots.
  RegisterSet TakenIn(visa::Segment slots) const;

 private:
  static constexpr int kChunk = 32;

  // Each 64 registers have a plane with a word for every slot, so that taking a register is one vectorised loop.
  uint64_t* Plane(int word) { return &slots_[static_cast<size_t>(word) * chunks_ * kChunk]; }
  const uint64_t* Plane(int word) const { return &slots_[static_cast<size_t>(word) * chunks_ * kChunk]; }

  int chunks_ = 0;
  int words_ = 0;
  std::vector<uint64_t> slots_;
  // Registers that are taken in some slot of each chunk, and those that are taken by a piece that covers all of it
  // and are therefore not noted in `slots_`.
  std::vector<uint64_t> any_;
  std::vector<uint64_t> all_;
};

}  // namespace spillway::spill
