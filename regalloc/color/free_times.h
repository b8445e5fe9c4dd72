// When each register can be overwritten, in a form that answers for many registers at once.
//
// A value that takes over a register cannot be computed before the last reader of the old one has issued. So a value
// should get a register that is free by the cycle in which the timetable wants it. Of those it takes one that became
// free late, which saves the others for the loads that need them early.
#pragma once

#include <algorithm>
#include <array>

#include "spill/problem/tuning.h"
#include "visa/support/bit_set.h"

namespace spillway::regalloc {

// Time is cut into *slices* of a few cycles, each with the registers that become free in it. Only the latest slices are
// kept, since no load is issued further ahead.
template <typename Set>
class FreeTimes {
 public:
  void Clear() { latest_ = -1; }

  void HoldUntil(int first, int rows, int cycle) {
    const int slice = SliceOf(cycle);
    for (latest_ = std::max(latest_, slice - kSlices); latest_ < slice;) At(++latest_) = {};
    if (slice > latest_ - kSlices) At(slice).SetRun(first, rows);
  }

  // Those that are not yet free in the cycle.
  Set HeldAt(int cycle) const {
    Set held;
    for (int slice = FirstAfter(cycle); slice <= latest_; ++slice) held |= At(slice);
    return held;
  }

  // Keeps the starts of `rows` registers that are free by the cycle, or failing that those that are free first. Returns
  // the cycle by which they are.
  int KeepFreeBy(int cycle, int rows, Set& starts) const {
    if (Keep(HeldAt(cycle), rows, starts)) return cycle;
    int slice = latest_;
    while (slice >= FirstAfter(cycle) && (At(slice).None() || Keep(At(slice), rows, starts))) --slice;
    return slice << kSliceCyclesLog2;
  }

  // The start to take for a value that is wanted in the cycle. With much choice it keeps a margin, which costs others
  // nothing, and leaves a backend free to move the instruction further.
  int BestFit(Set starts, int rows, int cycle) const {
    cycle -= static_cast<int>(starts.Count() * spill::kTuning.cycles_per_choice);
    KeepFreeBy(cycle, rows, starts);
    KeepLatest(cycle, rows, starts);
    return rows >= spill::kTuning.wide_rows ? starts.Last() : starts.First();
  }

 private:
  static constexpr int kSlices = 128;
  static constexpr int kSliceCyclesLog2 = 2;

  static int SliceOf(int cycle) { return (cycle + (1 << kSliceCyclesLog2) - 1) >> kSliceCyclesLog2; }

  static bool Keep(const Set& held, int rows, Set& starts) {
    const Set left = starts & (~held).RunStarts(rows);
    if (left.Any()) starts = left;
    return left.Any();
  }

  // Of starts that KeepFreeBy has left, keeps those that became free last.
  void KeepLatest(int cycle, int rows, Set& starts) const {
    const Set covered = starts.Runs(rows);
    for (int slice = std::min(latest_, SliceOf(cycle)), last = oldest(); slice >= last; --slice) {
      if ((At(slice) & covered).Any()) return starts.Prefer(~(~At(slice)).RunStarts(rows));
    }
  }

  int FirstAfter(int cycle) const { return std::max(oldest(), SliceOf(cycle) + 1); }
  int oldest() const { return std::max(0, latest_ - kSlices + 1); }
  Set& At(int slice) { return slices_[slice & (kSlices - 1)]; }
  const Set& At(int slice) const { return slices_[slice & (kSlices - 1)]; }

  std::array<Set, kSlices> slices_;
  int latest_ = -1;
};

}  // namespace spillway::regalloc
