// When each register can be overwritten, in a form that answers for many registers at once.
#pragma once

#include <algorithm>
#include <array>

#include "visa/support/bit_set.h"

namespace spillway::regalloc {

// Time is cut into *slices* of a few cycles, each with the registers that some instruction lets go of in it. Only the
// latest slices are kept, since no load is issued further ahead.
class FreeTimes {
 public:
  void Clear() { latest_ = -1; }

  void HoldUntil(int first, int rows, int cycle) {
    const int slice = SliceOf(cycle);
    for (latest_ = std::max(latest_, slice - kSlices); latest_ < slice;) At(++latest_) = {};
    if (slice > latest_ - kSlices) At(slice).SetRun(first, rows);
  }

  // Those that are not yet free in the cycle.
  RegisterSet HeldAt(int cycle) const {
    RegisterSet held;
    for (int slice = FirstAfter(cycle); slice <= latest_; ++slice) held |= At(slice);
    return held;
  }

  // Keeps the starts of `rows` registers that are free by the cycle, or failing that those that are free first. Returns
  // the cycle by which they are.
  int KeepFreeBy(int cycle, int rows, RegisterSet& starts) const {
    if (Keep(HeldAt(cycle), rows, starts)) return cycle;
    int slice = latest_;
    while (slice >= FirstAfter(cycle) && (At(slice).None() || Keep(At(slice), rows, starts))) --slice;
    return slice << kSliceCyclesLog2;
  }

  // Of starts that KeepFreeBy has left, keeps those that became free last.
  void KeepLatest(int cycle, int rows, RegisterSet& starts) const {
    RegisterSet covered = starts;
    for (int done = 1; done < rows; done *= 2) covered |= covered.ShiftedDown(-std::min(done, rows - done));
    for (int slice = std::min(latest_, SliceOf(cycle)), last = oldest(); slice >= last; --slice) {
      if ((At(slice) & covered).Any()) return starts.Prefer(~(~At(slice)).RunStarts(rows));
    }
  }

 private:
  static constexpr int kSlices = 128;
  static constexpr int kSliceCyclesLog2 = 2;

  static int SliceOf(int cycle) { return (cycle + (1 << kSliceCyclesLog2) - 1) >> kSliceCyclesLog2; }

  static bool Keep(const RegisterSet& held, int rows, RegisterSet& starts) {
    const RegisterSet left = starts & (~held).RunStarts(rows);
    if (left.Any()) starts = left;
    return left.Any();
  }
  int FirstAfter(int cycle) const { return std::max(oldest(), SliceOf(cycle) + 1); }
  int oldest() const { return std::max(0, latest_ - kSlices + 1); }
  RegisterSet& At(int slice) { return slices_[slice & (kSlices - 1)]; }
  const RegisterSet& At(int slice) const { return slices_[slice & (kSlices - 1)]; }

  std::array<RegisterSet, kSlices> slices_;
  int latest_ = -1;
};

}  // namespace spillway::regalloc
