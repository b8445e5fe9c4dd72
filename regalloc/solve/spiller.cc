#include "regalloc/solve/spiller.h"

#include <algorithm>

#include "regalloc/color/anchors.h"
#include "regalloc/color/estimate.h"
#include "regalloc/color/rename.h"
#include "regalloc/solve/failure.h"
#include "spill/invariants.h"
#include "spill/plan/headroom.h"
#include "spill/plan/planner.h"
#include "spill/ranges/coalescing.h"
#include "spill/ranges/lane_sharing.h"
#include "spill/ranges/packing.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using spill::CellId;

// Rows are shared from this far below the capacity, since colouring needs a little room.
constexpr int kSharingMargin = 4;
// A constant that lives for fewer ticks than this is not worth a row of its own.
constexpr int kLongConstantTicks = 40;
// Packing scalars among the inputs saves a row or two, which only matters this close to fitting.
constexpr int kNearlyFits = 4;
// Another plan and colouring order are tried if fragmentation added more than this share to the planned fills.
constexpr double kToleratedFragmentation = 0.05;
// What a row of traffic costs other threads, beyond the stalls of its own.
constexpr double kCyclesOfRow = 0.5;
// The linear tier first tries to keep a value in its register between uses that are this close.
constexpr int kLinearJoinedSteps = 16;

}  // namespace

Spiller::Spiller(SpillerInput input, Workspace& workspace)
    : in_(input), work_(workspace), remat_(in_.program, work_.values), linear_(in_.request.options.linear) {}

bool Spiller::IsForced(CellId cell) const { return in_.forces && spill::IsForced(in_.program, work_.values, cell); }

// A constant can only be repeated if it has a row of its own. That pays if it is used once, or crosses a stack call.
bool Spiller::IsCheapConstant(CellId cell) const {
  const spill::Values& values = work_.values;
  const spill::AccessId definition = remat_.DefinitionOf(cell);
  if (!definition.valid() || !remat_.SourcesOf(cell).empty()) return false;
  bool crosses = false;
  in_.calls.ForEachCrossed(values, cell, values.HullOf(cell),
                           [&](const spill::CallSites::Site& site) { crosses |= !site.callee.valid(); });
  double uses = 0;
  for (const spill::AccessId id : values.table().AccessesOf(cell))
    uses += id == definition ? 0 : in_.program.WeightAt(values.access(id).step);
  const double defined = in_.program.WeightAt(values.access(definition).step);
  return crosses ? uses <= 2 * defined : uses <= defined && values.HullOf(cell).length() > kLongConstantTicks;
}

int Spiller::MeasurePeak(spill::Capacity capacity) {
  work_.pressure.Measure(in_.program, work_.values, in_.calls);
  work_.pressure.FollowCalls(in_.program, in_.calls, capacity);
  return work_.pressure.peak();
}

void Spiller::Share(const Registers& registers) {
  if (!(space().packs || space().bank.spills_to_memory) || (linear_ && !in_.forces)) return;
  spill::Values& values = work_.values;
  const spill::Capacity capacity = registers.capacity();
  const std::vector<int> pressure = work_.pressure.rows();
  peak_ = work_.pressure.peak();
  const auto share = [&](bool repeat_constants, bool join_inputs) {
    values.Unshare();
    if (!linear_)
      CoalesceCopies(
          in_.program, [this](CellId cell) { return IsForced(cell); }, values);
    const int guests = linear_ ? 0
                               : spill::ShareLanes(
                                     in_.program, pressure, capacity.rows - kSharingMargin,
                                     [this](CellId cell) { return IsForced(cell); }, values);
    if (!space().packs) return guests;
    spill::PackSmallVariables(
        in_.program, [&](CellId cell) { return IsForced(cell) || (repeat_constants && IsCheapConstant(cell)); },
        join_inputs, values);
    return guests;
  };
  const int guests = share(peak_ > capacity.rows || registers.cost_a_save.Any(), false);
  in_.request.log.Decision(guests, " cells share rows with parked ones");
  if (linear_ || in_.forces || registers.cost_a_save.Any()) return;
  if (guests != 0) peak_ = MeasurePeak(capacity);
  // An input's register may be outside the pool, or one that calls overwrite.
  const bool inputs_may_share = space().pool == space().tracked && in_.calls.all().empty();
  if (inputs_may_share && peak_ > capacity.rows && peak_ <= capacity.rows + kNearlyFits) {
    share(false, true);
    const int packed_peak = MeasurePeak(capacity);
    if (packed_peak >= peak_) share(true, false);
    peak_ = std::min(peak_, packed_peak);
  }
  must_evict_ = peak_ > capacity.rows;
}

std::vector<Spiller::Attempt> Spiller::AlternativesTo(const Attempt& first, const Outcome& outcome) const {
  std::vector<Attempt> attempts;
  if (linear_ || !space().bank.spills_to_memory) return attempts;
  if (outcome.filled_rows > (1 + kToleratedFragmentation) * outcome.planned_rows)
    attempts.push_back({.registers = first.registers, .order = Order::kGlobalsFirst, .slack_rows = 1});
  // With fewer callee-save registers, moves and rematerialisation may do what saves did.
  const RegisterSet costly = first.registers.pool & first.registers.cost_a_save;
  if (costly.None()) return attempts;
  const auto keep = [&](int count) {
    attempts.push_back(first);
    attempts.back().registers.pool &= ~(costly & RegisterSet::Range(costly.First() + count, RegisterSet::kSize));
  };
  const int needed = peak_ - (first.registers.pool & ~costly).Count();
  keep(0);
  for (const int count : {needed / 2, needed - kSharingMargin, needed}) {
    if (count > 0 && count < costly.Count()) keep(count);
  }
  return attempts;
}

absl::StatusOr<spill::Transfers> Spiller::Solve(const Registers& registers) {
  const Attempt first{registers, linear_ ? Order::kByStart : Order::kWidestFirst};
  if (linear_ && space().bank.spills_to_memory && !in_.forces) {
    if (absl::StatusOr<Outcome> coarse = Try({registers, first.order, kLinearJoinedSteps}); coarse.ok())
      return std::move(coarse->transfers);
  }
  SPILLWAY_ASSIGN_OR_RETURN(Outcome best, Try(first));
  for (const Attempt& attempt : AlternativesTo(first, best)) {
    // Every board refers to `current`, so the best one is only valid again once its colouring is back there.
    std::swap(work_.current, work_.best);
    if (absl::StatusOr<Outcome> other = Try(attempt); other.ok() && other->cost < best.cost) {
      best = *std::move(other);
    } else {
      std::swap(work_.current, work_.best);
    }
  }
  // This only renames whole webs, which changes no transfer.
  if (!linear_ && registers.cost_a_save.None())
    RenameWebs(*best.board, work_.current.webs, work_.timetable, best.transfers);
  return std::move(best.transfers);
}

absl::StatusOr<Spiller::Outcome> Spiller::Try(const Attempt& attempt) {
  absl::StatusOr<Outcome> outcome = PlanAndColor(attempt);
  if (!in_.request.log.Wants(LogLevel::kDecisions)) return outcome;
  in_.request.log.Decision(
      "an attempt with ", attempt.registers.pool.Count(), " registers ",
      outcome.ok() ? Concat("moves ", outcome->rows, " rows") : Concat("fails: ", outcome.status().message()));
  return outcome;
}

absl::StatusOr<Spiller::Outcome> Spiller::PlanAndColor(const Attempt& attempt) {
  const spill::Program& program = in_.program;
  const spill::Values& values = work_.values;
  spill::Pieces& pieces = work_.current.pieces;
  const bool may_spill = space().bank.spills();
  spill::MakePieces(program, values, {may_spill, attempt.joined_steps}, pieces);
  if (may_spill && in_.forces) {
    for (const CellId cell : values.original_cells()) {
      if (IsForced(cell)) spill::EvictEverywhere(cell, pieces);
    }
    work_.pressure.MeasureResident(program, values, pieces, in_.calls);
  } else {
    work_.pressure.Measure(program, values, in_.calls);
  }
  work_.links.Build(pieces);
  spill::EvictionCosts costs(program, values, &remat_, pieces, work_.links);
  spill::Capacity capacity = attempt.registers.capacity();
  capacity.rows -= attempt.slack_rows;
  capacity.rows_across_stack_call = std::min(capacity.rows, capacity.rows_across_stack_call);
  spill::PlanEvictions(program, values, in_.calls, work_.links, {capacity, !linear_}, costs, pieces, work_.pressure);
  if (!linear_ && space().bank.spills_to_memory && !in_.forces) {
    spill::Pressure wanted;
    wanted.MeasureResident(program, values, pieces, in_.calls);
    if (AddHeadroom(program, values, pieces, costs, capacity, wanted.rows()))
      spill::PlanEvictions(program, values, in_.calls, work_.links, {capacity}, costs, pieces, wanted);
  }
  spill::FillStraightIntoBoundCopies(program, values, pieces);
  if (kChecksInvariants) SPILLWAY_RETURN_IF_ERROR(spill::CheckPieces(values, pieces));
  Outcome outcome{.planned_rows = PlannedFillRows(costs)};
  // A masked store may yet replace a fill, but it moves as many rows.
  if (space().bank.spills_to_memory &&
      outcome.planned_rows > in_.request.options.give_up_above.value_or(outcome.planned_rows))
    return absl::AbortedError(Concat("gave up, with spill traffic of at least ", outcome.planned_rows, " rows"));

  FindConstraints(program, values, pieces, /*with_banks=*/!linear_, work_.current.constraints);
  outcome.board =
      std::make_unique<Board>(BoardInput{program, values, in_.calls, attempt.registers, work_.current.constraints},
                              work_.pressure, pieces, work_.current.occupancy);
  Board& board = *outcome.board;
  work_.current.webs.Find(board, attempt.order);
  std::optional<PieceId> failed;
  if (!pieces.has_joined_uses) failed = PlaceAnchors(board, work_.current.webs, attempt.order, costs);
  if (!failed) failed = ColorPieces(board, work_.current.webs, {attempt.order, &costs});
  if (failed) return CannotPlace(program, values, pieces, pieces[*failed], capacity.rows);

  outcome.transfers = FindCode(board);
  if (!may_spill && !outcome.transfers.stays.empty())
    return CannotFit(program, values, pieces, spill::StepOfTick(outcome.transfers.stays.front().ticks.begin),
                     capacity.rows);
  Weigh(attempt, outcome);
  return outcome;
}

// A register is free for the moves before a step unless it holds something on both sides of them.
spill::Transfers Spiller::FindCode(Board& board) {
  const auto free_at = [&](const spill::Link& link) {
    const int tick = spill::ReadTick(link.step);
    return (board.FreeIn({tick - 1, tick}) | board.FreeIn({tick, tick + 1})) & ~board.dear();
  };
  spill::Transfers transfers = spill::FindTransfers(in_.program, work_.values, &remat_, free_at, work_.current.pieces);
  for (const spill::Transfer& each : transfers.list) {
    if (each.parks_in >= 0) board.Borrow(each.step, each.parks_in, each.rows);
  }
  return transfers;
}

double Spiller::PlannedFillRows(const spill::EvictionCosts& costs) const {
  double rows = 0;
  for (const spill::Link& link : work_.current.pieces.links) {
    const CellId cell = work_.current.pieces[link.to].cell;
    if (work_.current.pieces.Reloads(link) && !costs.CanRepeat(cell, link.step))
      rows += work_.values.cell(cell).rows * in_.program.WeightAt(link.step);
  }
  return rows;
}

void Spiller::Weigh(const Attempt& attempt, Outcome& outcome) const {
  for (const spill::Transfer& transfer : outcome.transfers.list) {
    const double rows = transfer.rows * in_.program.WeightAt(transfer.step);
    // A cycle comes with many moves, so it weighs as if it went through memory.
    const bool parks = transfer.parks_in >= 0;
    if (parks || transfer.kind == spill::TransferKind::kFill) outcome.filled_rows += rows;
    if (parks || transfer.kind == spill::TransferKind::kStore) outcome.rows += rows;
  }
  outcome.cost = outcome.rows += outcome.filled_rows;
  if (attempt.registers.cost_a_save.None()) return;
  RegisterSet used;
  for (const spill::Piece& piece : work_.current.pieces.pieces) {
    if (piece.resident()) used |= RegisterSet::Range(piece.reg, piece.reg + work_.values.cell(piece.cell).rows);
  }
  const int saved = (used & attempt.registers.cost_a_save).Count();
  outcome.cost = outcome.rows += 2 * saved * in_.program.WeightAt(0);
  if (linear_) return;
  RenameWebs(*outcome.board, work_.current.webs, work_.timetable, outcome.transfers);
  outcome.cost = kCyclesOfRow * outcome.rows + EstimateCycles(*outcome.board, outcome.transfers);
}

}  // namespace spillway::regalloc
