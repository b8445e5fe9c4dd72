// How many rows are wanted in each tick, by the rules that colouring will apply.
#pragma once

#include <vector>

#include "spill/ranges/calls.h"
#include "spill/ranges/pieces.h"

namespace spillway::spill {

// The registers that pieces may take.
struct Capacity {
  int rows = 0;
  int rows_across_stack_call = 0;
};

class Pressure {
 public:
  // Counts every value for its whole life.
  void Measure(const Program& program, const Values& values, const CallSites& calls);
  void MeasureResident(const Program& program, const Values& values, const Pieces& pieces, const CallSites& calls);
  // Adds what each call of the routine needs on top of what is live across it. Its callees must have been
  // passed to SetPeak.
  void AddCalls(const Program& program, const CallSites& calls, RoutineId routine, Capacity capacity);
  // Records the routine's peak as the rows that are wanted now.
  void SetPeak(const Program& program, RoutineId routine);
  // AddCalls and SetPeak for every routine.
  void FollowCalls(const Program& program, const CallSites& calls, Capacity capacity);

  std::vector<int>& rows() { return rows_; }
  const std::vector<int>& rows() const { return rows_; }
  int PeakOf(RoutineId routine) const { return peaks_[routine]; }
  int peak() const { return *std::max_element(peaks_.begin(), peaks_.end()); }

 private:
  // `for_each(visit)` calls `visit(cell, ticks)` for all that is to be counted.
  template <typename ForEachResident>
  void Sum(const Program& program, const Values& values, const CallSites& calls, ForEachResident for_each);

  std::vector<int> rows_;
  IdVector<RoutineId, int> peaks_;
};

Segment TicksOf(const Program& program, RoutineId routine);

}  // namespace spillway::spill
