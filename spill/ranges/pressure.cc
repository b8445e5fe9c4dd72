#include "spill/ranges/pressure.h"

#include <algorithm>
#include <numeric>

namespace spillway::spill {
namespace {

// Whether the destination cannot reuse the registers of any source that dies.
bool WritesEarly(const visa::Instruction& inst, const visa::IntelRules& rules) {
  if (IsDpas(inst.opcode)) return !inst.src(0).is_storage();
  return IsSend(inst.opcode) && !rules.send_may_overlap;
}

}  // namespace

Segment SlotsOf(const Program& program, RoutineId routine) {
  const IdRange<BlockId> blocks = program.graph.routines()[routine].blocks;
  return {program.steps.SlotsOf(blocks.first).begin, program.steps.SlotsOf(blocks.last.previous()).end};
}

template <typename ForEachResident>
void Pressure::Sum(const Program& program, const Values& values, const CallSites& calls, ForEachResident for_each) {
  rows_.assign(program.steps.slot_count() + 1, 0);
  peaks_.Assign(program.graph.routines().size());
  const bool general = values.space().file == visa::File::kGrf;
  for_each([&](CellId cell, Segment slots) {
    int begin = slots.begin;
    if (general && begin % 2 == 1 && begin > 1 &&
        WritesEarly(program.InstAt(visa::StepOfSlot(begin)), program.kernel.target->intel()))
      --begin;
    rows_[begin] += values.cell(cell).rows;
    rows_[slots.end] -= values.cell(cell).rows;
  });
  std::partial_sum(rows_.begin(), rows_.end(), rows_.begin());
  rows_.pop_back();
  // At a stack call, only what survives it counts: the rest is in registers that the callee takes anyway.
  const auto is_stack_call = [](const CallSites::Site& site) { return !site.callee.valid(); };
  if (std::ranges::none_of(calls.all(), is_stack_call)) return;
  for (const CallSites::Site& site : calls.all()) {
    if (is_stack_call(site)) rows_[visa::WriteSlot(site.step)] = 0;
  }
  for_each([&](CellId cell, Segment slots) {
    calls.ForEachCrossed(values, cell, slots, [&](const CallSites::Site& site) {
      if (is_stack_call(site)) rows_[visa::WriteSlot(site.step)] += values.cell(cell).rows;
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
      if (piece.resident()) visit(piece.cell, piece.slots);
    }
  });
}

void Pressure::AddCalls(const Program& program, const CallSites& calls, RoutineId routine, Capacity capacity) {
  const Segment slots = SlotsOf(program, routine);
  auto site = std::ranges::lower_bound(calls.all(), visa::StepOfSlot(slots.begin), {}, &CallSites::Site::step);
  for (; site != calls.all().end() && slots.Covers(visa::WriteSlot(site->step)); ++site) {
    int& rows = rows_[visa::WriteSlot(site->step)];
    if (!site->callee.valid()) {
      rows += capacity.rows - capacity.rows_across_stack_call;
    } else {
      // What enters the subroutine is counted at the call already.
      rows += peaks_[site->callee] - std::min(rows, rows_[SlotsOf(program, site->callee).begin]);
    }
  }
}

void Pressure::SetPeak(const Program& program, RoutineId routine) {
  const Segment slots = SlotsOf(program, routine);
  peaks_[routine] = std::reduce(rows_.begin() + slots.begin, rows_.begin() + slots.end, 0,
                                [](int a, int b) { return std::max(a, b); });
}

void Pressure::FollowCalls(const Program& program, const CallSites& calls, Capacity capacity) {
  for (const RoutineId routine : program.graph.callees_first()) {
    AddCalls(program, calls, routine, capacity);
    SetPeak(program, routine);
  }
}

}  // namespace spillway::spill
