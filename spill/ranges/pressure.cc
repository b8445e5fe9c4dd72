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

void Pressure::Measure(const Program& program, const Values& values, const Pieces& pieces, const CallSites& calls) {
  rows_.assign(program.steps.slot_count() + 1, 0);
  peaks_.Assign(program.graph.routines().size());
  const bool general = values.space().file == visa::File::kGrf;
  for (const Piece& piece : pieces.pieces) {
    if (!piece.resident()) continue;
    int begin = piece.slots.begin;
    if (general && begin % 2 == 1 && begin > 1 &&
        WritesEarly(program.InstAt(visa::StepOfSlot(begin)), program.kernel.target->intel()))
      --begin;
    rows_[begin] += values.cell(piece.cell).rows;
    rows_[piece.slots.end] -= values.cell(piece.cell).rows;
  }
  std::partial_sum(rows_.begin(), rows_.end(), rows_.begin());
  rows_.pop_back();
  // At a stack call, only what survives it counts: the rest is in registers that the callee takes anyway.
  const auto is_stack_call = [](const CallSites::Site& site) { return !site.callee.valid(); };
  if (std::ranges::none_of(calls.all(), is_stack_call)) return;
  for (const CallSites::Site& site : calls.all()) {
    if (is_stack_call(site)) rows_[visa::WriteSlot(site.step)] = 0;
  }
  for (const Piece& piece : pieces.pieces) {
    if (!piece.resident()) continue;
    calls.ForEachCrossed(values, piece.cell, piece.slots, [&](const CallSites::Site& site) {
      if (is_stack_call(site)) rows_[visa::WriteSlot(site.step)] += values.cell(piece.cell).rows;
    });
  }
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
  peaks_[routine] = *std::max_element(rows_.begin() + slots.begin, rows_.begin() + slots.end);
}

void Pressure::FollowCalls(const Program& program, const CallSites& calls, Capacity capacity) {
  for (const RoutineId routine : program.graph.callees_first()) {
    AddCalls(program, calls, routine, capacity);
    SetPeak(program, routine);
  }
}

}  // namespace spillway::spill
