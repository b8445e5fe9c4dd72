#include "spill/ranges/pressure.h"

#include <algorithm>
#include <numeric>

namespace spillway::spill {
Segment TicksOf(const Program& program, RoutineId routine) {
  const IdRange<BlockId> blocks = program.graph.routines()[routine].blocks;
  return {program.steps.TicksOf(blocks.first).begin, program.steps.TicksOf(blocks.last.previous()).end};
}

template <typename ForEachResident>
void Pressure::Sum(const Program& program, const Values& values, const CallSites& calls, ForEachResident for_each) {
  rows_.assign(program.steps.tick_count() + 1, 0);
  peaks_.Assign(program.graph.routines().size());
  for_each([&](CellId cell, Segment ticks) {
    int begin = ticks.begin;
    if (IsWriteTick(begin) && values.table().rules[StepOfTick(begin)].writes_early) --begin;
    rows_[begin] += values.cell(cell).rows;
    rows_[ticks.end] -= values.cell(cell).rows;
  });
  for (const Shorts::Life& life : values.shorts().lives()) {
    for (const Shorts::Row& row : values.shorts().RowsOf(life)) {
      ++rows_[row.ticks.begin];
      --rows_[row.ticks.end];
    }
  }
  std::partial_sum(rows_.begin(), rows_.end(), rows_.begin());
  rows_.pop_back();
  // At a stack call, only what survives it counts: the rest is in registers that the callee takes anyway.
  const auto is_stack_call = [](const CallSites::Site& site) { return !site.callee.valid(); };
  if (!calls.has_stack_calls()) return;
  for (const CallSites::Site& site : calls.all()) {
    if (is_stack_call(site)) rows_[WriteTick(site.step)] = 0;
  }
  for_each([&](CellId cell, Segment ticks) {
    calls.ForEachCrossed(values, cell, ticks, [&](const CallSites::Site& site) {
      if (is_stack_call(site)) rows_[WriteTick(site.step)] += values.cell(cell).rows;
    });
  });
}

void Pressure::Measure(const Program& program, const Values& values, const CallSites& calls) {
  Sum(program, values, calls, [&](auto visit) {
    for (const CellId cell : values.cells()) {
      if (values.IsGuest(cell)) continue;
      for (const Segment segment : values.liveness().SegmentsOf(cell)) visit(cell, segment);
    }
  });
}

void Pressure::MeasureResident(const Program& program, const Values& values, const Pieces& pieces,
                               const CallSites& calls) {
  Sum(program, values, calls, [&](auto visit) {
    for (const Piece& piece : pieces.pieces) {
      if (piece.resident()) visit(piece.cell, piece.ticks);
    }
  });
}

void Pressure::AddCalls(const Program& program, const CallSites& calls, RoutineId routine, Capacity capacity) {
  const Segment ticks = TicksOf(program, routine);
  auto site = std::ranges::lower_bound(calls.all(), StepOfTick(ticks.begin), {}, &CallSites::Site::step);
  for (; site != calls.all().end() && ticks.Covers(WriteTick(site->step)); ++site) {
    int& rows = rows_[WriteTick(site->step)];
    if (!site->callee.valid()) {
      rows += capacity.rows - capacity.rows_across_stack_call;
    } else {
      // What enters the subroutine is counted at the call already.
      rows += peaks_[site->callee] - std::min(rows, rows_[TicksOf(program, site->callee).begin]);
    }
  }
}

void Pressure::SetPeak(const Program& program, RoutineId routine) {
  const Segment ticks = TicksOf(program, routine);
  peaks_[routine] = std::reduce(rows_.begin() + ticks.begin, rows_.begin() + ticks.end, 0,
                                [](int a, int b) { return std::max(a, b); });
}

void Pressure::FollowCalls(const Program& program, const CallSites& calls, Capacity capacity) {
  for (const RoutineId routine : program.graph.callees_first()) {
    AddCalls(program, calls, routine, capacity);
    SetPeak(program, routine);
  }
}

}  // namespace spillway::spill
