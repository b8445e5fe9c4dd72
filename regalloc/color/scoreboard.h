// Follows the code in order, and knows for each register when its value is there and when it can be overwritten.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "regalloc/color/free_times.h"
#include "spill/code/transfers.h"
#include "spill/problem/timetable.h"

namespace spillway::regalloc {

// Cycles count from the start of the block. An instruction issues when the timetable says, or when its registers allow.
template <typename Set>
class Scoreboard {
 public:
  Scoreboard(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
             const spill::Timetable& timetable, std::span<const spill::Transfer> transfers);

  // Blocks must come in their order, but any may be left out, and so may the end of one.
  void StartBlock(visa::BlockId block);
  // Each step goes through these three. The first two return the cycle by which the registers should be free of the
  // pieces that start in its first and in its second tick. Those must then be placed.
  int Begin(int step);
  int Fetch();
  void Issue();

  // The next step that has an operand in the file, or a transfer. Others need not be gone through.
  int NextBusyStep() const;

  const FreeTimes<Set>& free_times() const { return free_times_; }

 private:
  using Cycles = std::vector<int>;  // by register

  static int Latest(const Cycles& cycles, int first, int rows) {
    int latest = cycles[first];
    for (int row = first + 1; row < first + rows; ++row) latest = std::max(latest, cycles[row]);
    return latest;
  }
  int FreeAt(int first, int rows) const { return Latest(free_, first, rows); }
  void HoldUntil(int first, int rows, int cycle) {
    free_times_.HoldUntil(first, rows, cycle);
    for (int row = first; row < first + rows; ++row) free_[row] = std::max(free_[row], cycle);
  }
  void Write(int first, int rows, int ready, int free);
  void Store(const spill::Transfer& store);
  void Reload(const spill::Transfer& transfer, int wanted);
  // Calls `visit(reg, rows, is_packed)` for those of the accesses that have a register.
  template <typename Visit>
  void ForEachPlaced(IdRange<spill::AccessId> accesses, Visit visit) const;

  const spill::Program& program_;
  const spill::Values& values_;
  const spill::Pieces& pieces_;
  const spill::Timetable& timetable_;
  std::span<const spill::Transfer> later_;  // the transfers after this step
  int threads_;
  int fill_latency_;
  // When each cell's last store is complete, if that is in this block.
  IdVector<spill::CellId, std::pair<visa::BlockId, int>> stored_;

  visa::BlockId block_;
  FreeTimes<Set> free_times_;
  Cycles free_;
  Cycles ready_;

  int step_ = 0;
  int now_ = 0;
  std::span<const spill::Transfer> transfers_;
  IdRange<spill::AccessId> reads_;
  IdRange<spill::AccessId> writes_{spill::AccessId(0), spill::AccessId(0)};
};

}  // namespace spillway::regalloc
