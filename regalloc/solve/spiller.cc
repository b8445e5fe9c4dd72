#include "regalloc/solve/spiller.h"

#include <algorithm>

#include "regalloc/color/anchors.h"
#include "regalloc/color/estimate.h"
#include "regalloc/color/rename.h"
#include "regalloc/color/streams.h"
#include "regalloc/solve/failure.h"
#include "spill/invariants.h"
#include "spill/plan/headroom.h"
#include "spill/plan/planner.h"
#include "visa/support/status.h"

namespace spillway::regalloc {

Spiller::Spiller(const Request& request, const spill::CallSites& calls, const spill::Remat& remat, int peak,
                 Workspace& workspace)
    : request_(request),
      program_(workspace.manager.program()),
      calls_(calls),
      remat_(remat),
      peak_(peak),
      work_(workspace) {}

absl::StatusOr<Placed> Spiller::Solve(const Registers& registers) {
  // Joined uses make far fewer pieces, but cannot make way for each other.
  Attempt first{registers, request_.effort.order, bank_.spills_to_memory && !forces_ ? kTuning.joined_steps : 0};
  absl::StatusOr<Outcome> outcome = Try(first);
  if (!outcome.ok() && std::exchange(first.joined_steps, 0) != 0) outcome = Try(first);
  SPILLWAY_ASSIGN_OR_RETURN(Outcome best, std::move(outcome));
  const std::vector<Attempt> alternatives = AlternativesTo(first, best);
  Rename(best.placed);
  double fewest_cycles = alternatives.empty() ? 0 : CyclesOf(best);
  for (const Attempt& attempt : alternatives) {
    // Every board refers to `current`, so the best one is only valid again once its colouring is back there.
    std::swap(work_.current, work_.best);
    absl::StatusOr<Outcome> other = Try(attempt);
    if (other.ok()) Rename(other->placed);
    if (const double cycles = other.ok() ? CyclesOf(*other) : fewest_cycles; cycles < fewest_cycles) {
      best = *std::move(other);
      fewest_cycles = cycles;
    } else {
      std::swap(work_.current, work_.best);
    }
  }
  return std::move(best.placed);
}

absl::StatusOr<Spiller::Outcome> Spiller::Try(const Attempt& attempt) {
  request_.log.Decision("an attempt with ", attempt.registers.pool.Count(), " registers");
  spill::Capacity capacity = attempt.registers.capacity();
  capacity.rows -= attempt.unplanned_rows;
  capacity.rows_across_stack_call = std::min(capacity.rows, capacity.rows_across_stack_call);

  Cut(attempt);
  spill::EvictionCosts costs(program_, values_, &remat_, pieces_, work_.links);
  Plan(capacity, attempt.whole_operands, costs);
  if (request_.checks) SPILLWAY_RETURN_IF_ERROR(spill::CheckPieces(values_, pieces_));
  Outcome outcome{.planned_fill_rows = PlannedFillRows(costs)};
  // A masked store may yet replace a fill, but it moves as many rows.
  if (const std::optional<double> limit = request_.options.give_up_above;
      bank_.spills_to_memory && limit && outcome.planned_fill_rows > *limit)
    return absl::AbortedError(Concat("gave up, with spill traffic of at least ", outcome.planned_fill_rows, " rows"));

  FindConstraints(program_, values_, pieces_, request_.effort.follows_time, work_.current.constraints);
  Placed& placed = outcome.placed;
  placed.board =
      std::make_unique<Board>(BoardInput{program_, values_, calls_, attempt.registers, work_.current.constraints},
                              work_.pressure, pieces_, work_.current.occupancy);
  SPILLWAY_RETURN_IF_ERROR(Color(attempt.order, capacity.rows, costs, *placed.board));

  placed.transfers = FindCode(*placed.board);
  if (!bank_.spills() && !placed.transfers.stays.empty())
    return CannotFit(program_, values_, pieces_, spill::StepOfTick(placed.transfers.stays.front().ticks.begin),
                     capacity.rows);
  CountRows(outcome);
  request_.log.Decision("it fills ", outcome.fill_rows, " rows, and stores ", outcome.store_rows);
  return outcome;
}

void Spiller::Cut(const Attempt& attempt) {
  spill::MakePieces(program_, values_, {bank_.spills(), attempt.joined_steps}, pieces_);
  work_.links.Build(pieces_);
  if (!bank_.spills() || !forces_) return work_.pressure.Measure(program_, values_, calls_);
  for (const spill::CellId cell : values_.original_cells()) {
    if (spill::IsForced(program_, values_, cell)) spill::EvictEverywhere(cell, pieces_);
  }
  work_.pressure.MeasureResident(program_, values_, pieces_, calls_);
}

void Spiller::Plan(spill::Capacity capacity, bool whole_operands, spill::EvictionCosts& costs) {
  const bool refines = request_.effort.refines_plan;
  spill::PlanEvictions(program_, values_, calls_, work_.links, {capacity, refines && !whole_operands, whole_operands},
                       costs, pieces_, work_.pressure);
  if (refines && bank_.spills_to_memory && !forces_) {
    spill::Pressure wanted;
    wanted.MeasureResident(program_, values_, pieces_, calls_);
    if (AddHeadroom(program_, values_, pieces_, costs, capacity, wanted.rows()))
      spill::PlanEvictions(program_, values_, calls_, work_.links, {capacity, !whole_operands, whole_operands}, costs,
                           pieces_, wanted);
  }
  spill::FillStraightIntoBoundCopies(program_, values_, pieces_);
}

double Spiller::PlannedFillRows(const spill::EvictionCosts& costs) const {
  double rows = 0;
  for (const spill::Link& link : pieces_.links) {
    const spill::CellId cell = pieces_[link.to].cell;
    if (pieces_.Reloads(link) && !costs.CanRepeat(cell, link.step))
      rows += values_.cell(cell).rows * program_.WeightAt(link.step);
  }
  return rows;
}

absl::Status Spiller::Color(Order order, int capacity, spill::EvictionCosts& costs, Board& board) {
  Webs& webs = work_.current.webs;
  webs.Find(board, order);
  std::optional<PieceId> failed = pieces_.has_joined_uses ? std::nullopt : PlaceAnchors(board, webs, order, costs);
  if (!failed) failed = ColorPieces(board, webs, &costs);
  return failed ? CannotPlace(program_, values_, pieces_, pieces_[*failed], capacity) : absl::OkStatus();
}

// A register is free for the moves before a step unless it holds something on both sides of them.
spill::Transfers Spiller::FindCode(Board& board) {
  const auto free_at = [&](const spill::Link& link) {
    const int tick = spill::ReadTick(link.step);
    return (board.FreeIn({tick - 1, tick}) | board.FreeIn({tick, tick + 1})) & ~board.dear();
  };
  spill::Transfers transfers = spill::FindTransfers(program_, values_, &remat_, free_at, pieces_);
  for (const spill::Transfer& each : transfers.list) {
    if (each.parks_in >= 0) board.Borrow(each.step, each.parks_in, each.rows);
  }
  return transfers;
}

void Spiller::CountRows(Outcome& outcome) const {
  for (const spill::Transfer& transfer : outcome.placed.transfers.list) {
    const double rows = transfer.rows * program_.WeightAt(transfer.step);
    // A cycle comes with many moves, so it counts as if it went through memory.
    const bool in_cycle = transfer.parks_in >= 0;
    if (in_cycle || transfer.kind == spill::TransferKind::kFill) outcome.fill_rows += rows;
    if (in_cycle || transfer.kind == spill::TransferKind::kStore) outcome.store_rows += rows;
    if (transfer.kind == spill::TransferKind::kMove) outcome.moved_rows += rows;
  }
}

std::vector<Spiller::Attempt> Spiller::AlternativesTo(const Attempt& first, const Outcome& outcome) const {
  std::vector<Attempt> attempts;
  if (!request_.effort.refines_plan || !bank_.spills_to_memory) return attempts;
  const double tolerated = (1 + kTuning.tolerated_fragmentation) * outcome.planned_fill_rows;
  if (outcome.fill_rows > tolerated)
    attempts.push_back({first.registers, Order::kGlobalsFirst, first.joined_steps, /*unplanned_rows=*/1});
  // The operands of streams are so wide that the gaps of single rows are of no use to them.
  if (outcome.fill_rows + outcome.moved_rows > tolerated && HasStreams(work_.current.constraints)) {
    attempts.push_back({first.registers, Order::kGlobalsFirst, first.joined_steps, 0, /*whole_operands=*/true});
    attempts.push_back({first.registers, first.order, first.joined_steps, kTuning.rows_for_streams, true});
  }

  // With fewer registers to save, moves and repeats may do what the saves did.
  const RegisterSet saved = first.registers.pool & first.registers.cost_a_save;
  const int needed = peak_ - (first.registers.pool & ~saved).Count();
  const auto try_with = [&](int count) {
    attempts.emplace_back(first).registers.pool &= ~(saved & ~RegisterSet::Range(0, saved.First() + count));
  };
  if (saved.Any()) try_with(0);
  for (const int count : {needed / 2, needed}) {
    if (count > 0 && count < saved.Count()) try_with(count);
  }
  return attempts;
}

// It only moves whole webs, which changes no transfer.
void Spiller::Rename(Placed& placed) {
  if (request_.effort.follows_time) RenameWebs(*placed.board, work_.current.webs, work_.pace(), placed.transfers);
}

double Spiller::CyclesOf(const Outcome& outcome) const {
  const Board& board = *outcome.placed.board;
  const double saved_rows = 2 * SavedRegisters(board).Count() * program_.WeightAt(0);
  return EstimateCycles(board, outcome.placed.transfers) +
         kTuning.cycles_of_row * (outcome.fill_rows + outcome.store_rows + saved_rows);
}

}  // namespace spillway::regalloc
