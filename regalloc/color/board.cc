#include "regalloc/color/board.h"

#include <algorithm>
#include <limits>

namespace spillway::regalloc {
namespace {

using spill::CellId;
using spill::RoutineId;
using spill::Segment;

RegisterSet EndOf(RegisterSet rows, int count, bool top) {
  for (int excess = rows.Count() - std::max(0, count); excess > 0; --excess)
    rows.Reset(top ? rows.First() : rows.Last());
  return rows;
}

}  // namespace

Board::Board(const BoardInput& input, const spill::Pressure& pressure, spill::Pieces& pieces,
             spill::Occupancy& occupancy)
    : in_(input),
      pieces_(pieces),
      occupancy_(occupancy),
      constrained_(pieces.pieces.size()),
      has_subroutines_(input.program.graph.routines().size() > 1),
      pays_for_saves_(input.registers.cost_a_save.Any()) {
  occupancy.Reset(in_.program.steps.tick_count(), in_.values.space().rows);
  if (!has_subroutines_) return;
  const visa::FlowGraph& graph = in_.program.graph;
  written_by_.Assign(graph.routines().size());
  allotments_.Assign(graph.routines().size());
  kept_across_.Assign(graph.routines().size());
  const int spare = in_.registers.pool.Count() - pressure.peak();
  const int margin = in_.values.space().bank.spills_to_memory ? std::clamp(spare, 0, kTuning.subroutine_margin) : 0;
  // Inputs are at the bottom of the file, but with stack calls it is the top that values need to survive in.
  const bool top = in_.registers.kept_by_calls.None();
  for (const RoutineId routine : IdRange<RoutineId>{RoutineId(1), graph.routines().next_id()}) {
    Spread(allotments_, routine, EndOf(in_.registers.pool, pressure.PeakOf(routine) + margin, top),
           &visa::Routine::callers);
    NoteWritten(routine, in_.values.space().overwritten_by_subroutines);
  }
  NoteFixedPlaces();
  for (const spill::CallSites::Site& site : in_.calls.all()) {
    if (!site.callee.valid())
      NoteWritten(in_.program.RoutineAtTick(spill::ReadTick(site.step)), ~in_.registers.kept_by_calls);
  }
}

// No value may cross a call in a register that the subroutine has no choice but to use.
void Board::NoteFixedPlaces() {
  for (const spill::Access& access : in_.values.table().accesses) {
    const RoutineId routine = in_.program.RoutineAtTick(spill::ReadTick(access.step));
    if (routine != RoutineId(0) && access.placement == spill::Placement::kFixed)
      NoteWritten(routine, RegisterSet::Range(access.row, access.row + access.rows));
  }
  // Operands that have only one place to be.
  for (const PieceId id : pieces_.pieces.ids()) {
    if ((in_.constraints.kinds[id] & BitOf(Constraint::Kind::kWithin)) == 0) continue;
    const RoutineId routine = in_.program.RoutineAtTick(pieces_[id].ticks.begin);
    for (const Constraint& rule : ConstraintsOf(id)) {
      if (routine != RoutineId(0) && rule.kind == Constraint::Kind::kWithin && rule.low == rule.high)
        NoteWritten(routine, RegisterSet::Range(rule.low, rule.low + RowsOf(id)));
    }
  }
}

Node Board::NodeOf(std::span<const PieceId> pieces) const {
  int first = std::numeric_limits<int>::max();
  int last = 0;
  ConstraintKinds kinds = 0;
  Segment hull = pieces_[pieces.front()].ticks;
  for (const PieceId id : pieces) {
    hull = {std::min(hull.begin, pieces_[id].ticks.begin), std::max(hull.end, pieces_[id].ticks.end)};
    const spill::Cell& cell = in_.values.cell(pieces_[id].cell);
    first = std::min(first, cell.row);
    last = std::max(last, cell.row + cell.rows);
    if (id.index() < constrained_) kinds |= in_.constraints.kinds[id];
  }
  return {pieces, first, last - first, kinds, hull};
}

template <typename Visit>
void Board::ForEachRun(const Node& node, Visit visit) const {
  for (size_t i = 0; i < node.pieces.size();) {
    const spill::Piece& first = pieces_[node.pieces[i]];
    Segment ticks = first.ticks;
    for (++i; i < node.pieces.size(); ++i) {
      const spill::Piece& next = pieces_[node.pieces[i]];
      if (next.cell != first.cell || next.ticks.begin != ticks.end || next.anchored != first.anchored) break;
      if (has_subroutines_ && in_.program.RoutineAtTick(ticks.end) != in_.program.RoutineAtTick(ticks.begin)) break;
      ticks.end = next.ticks.end;
    }
    if (!first.anchored) visit(first.cell, ticks);
  }
}

template <typename Set>
Set Board::ApplyConstraints(const Node& node, Set& starts) const {
  Set usable(in_.registers.pool);
  if ((node.kinds & kHardKinds) == 0) return usable;
  for (const PieceId id : node.pieces) {
    if (id.index() >= constrained_ || (in_.constraints.kinds[id] & kHardKinds) == 0) continue;
    const int offset = OffsetIn(node, id);
    for (const Constraint& rule : in_.constraints.of_piece[id]) {
      if (rule.kind == Constraint::Kind::kUnsaved) {
        KeepFitting(starts, ~Set(in_.values.space().must_save), offset, rule.high + 1);
      } else if (rule.kind == Constraint::Kind::kWithin) {
        starts &= Set::Range(rule.low - offset, rule.high - offset + 1);
        // What the hardware or the ABI places may lie outside the pool.
        usable |= Set(in_.values.space().tracked) & ~Set(in_.registers.spare) &
                  Set::Range(rule.low - offset, rule.high - offset + node.rows);
      } else if ((BitOf(rule.kind) & kHardKinds) != 0 && pieces_[rule.other].reg >= 0) {
        const int same = pieces_[rule.other].reg - offset;
        const bool keeps_same = rule.kind == Constraint::Kind::kApartOrSame && starts.Contains(same);
        starts.ResetRange(same + rule.low, same + rule.high + 1);
        if (keeps_same) starts.Set(same);
      }
    }
  }
  return usable;
}

RegisterSet Board::BarredByCalls(CellId cell, Segment ticks) const {
  RegisterSet barred = has_subroutines_ ? kept_across_[in_.program.RoutineAtTick(ticks.begin)] : RegisterSet();
  in_.calls.ForEachCrossed(in_.values, cell, ticks, [&](const spill::CallSites::Site& site) {
    barred |= site.callee.valid() ? ClaimedBy(site.callee) : ~in_.registers.kept_by_calls;
  });
  return barred;
}

template <typename Set>
Set Board::AlignedStarts(const Node& node) const {
  const spill::Values& values = in_.values;
  const spill::Cell& first = values.cell(pieces_[node.pieces.front()].cell);
  const spill::Root& root = values.table().roots[first.root];
  const int row_bytes = values.space().row_bytes;
  Set starts = Set::Every(root.align_bytes > row_bytes ? root.align_bytes / row_bytes : 1, node.first_row);
  const std::vector<int>& strides = values.table().fixed_strides;
  for (int row = 0; !strides.empty() && first.root == spill::kFileRoot && row < node.rows; ++row)
    starts &= Set::Every(strides[node.first_row + row], node.first_row);
  // A home is a place for the whole variable, so even the rows that nothing names must exist.
  if (root.pinned || root.partly_homed)
    starts &= Set::Range(node.first_row, node.first_row + values.space().rows - root.rows + 1);
  return starts;
}

template <typename Set>
Set Board::StartsIn(const Node& node, bool respect_others) const {
  const spill::Values& values = in_.values;
  Set starts = AlignedStarts<Set>(node);
  const Set usable = ApplyConstraints(node, starts);
  for (const PieceId id : has_anchors_ ? node.pieces : std::span<const PieceId>()) {
    const int start = pieces_[id].reg - OffsetIn(node, id);
    if (pieces_[id].anchored) starts &= Set::Range(start, start + 1);
  }
  CellId current;
  Set taken;
  const auto fit = [&] {
    KeepFitting(starts, usable & ~taken, values.cell(current).row - node.first_row, values.cell(current).rows);
  };
  ForEachRun(node, [&](CellId cell, Segment ticks) {
    if (cell != current && current.valid()) {
      fit();
      taken = {};
    }
    current = cell;
    if (respect_others) taken |= occupancy_.TakenIn<Set>(ticks);
    if (!in_.calls.all().empty()) taken |= Set(BarredByCalls(cell, ticks));
  });
  if (current.valid()) fit();
  return starts;
}

RegisterSet Board::Starts(const Node& node, bool respect_others) const {
  return WithSetFor(in_.values.space().rows,
                    [&]<typename Set>() { return RegisterSet(StartsIn<Set>(node, respect_others)); });
}

void Board::Spread(IdVector<RoutineId, RegisterSet>& sets, RoutineId routine, const RegisterSet& rows,
                   std::vector<RoutineId> visa::Routine::*next) {
  if ((rows & ~sets[routine]).None()) return;
  for (std::vector<RoutineId> pending = {routine}; !pending.empty();) {
    routine = pending.back();
    pending.pop_back();
    if ((rows & ~sets[routine]).None()) continue;
    if (has_checkpoints_) changes_.push_back({&sets, routine, sets[routine]});
    sets[routine] |= rows;
    const std::vector<RoutineId>& others = in_.program.graph.routines()[routine].*next;
    pending.insert(pending.end(), others.begin(), others.end());
  }
}

void Board::NoteWritten(RoutineId routine, const RegisterSet& rows) {
  Spread(written_by_, routine, rows, &visa::Routine::callers);
  if (routine != RoutineId(0)) written_by_subroutines_ |= rows;
}

void Board::NoteForCalls(CellId cell, Segment ticks, const RegisterSet& rows) {
  NoteWritten(in_.program.RoutineAtTick(ticks.begin), rows);
  in_.calls.ForEachCrossed(in_.values, cell, ticks, [&](const spill::CallSites::Site& site) {
    if (site.callee.valid()) Spread(kept_across_, site.callee, rows, &visa::Routine::callees);
  });
}

void Board::Place(const Node& node, int start) {
  for (const PieceId id : node.pieces) pieces_[id].reg = static_cast<int16_t>(start + OffsetIn(node, id));
  ForEachRun(node, [&](CellId id, Segment ticks) {
    const spill::Cell& cell = in_.values.cell(id);
    const int first = start + cell.row - node.first_row;
    occupancy_.Take(ticks, first, cell.rows);
    if (has_subroutines_) NoteForCalls(id, ticks, RegisterSet::Range(first, first + cell.rows));
  });
  if (pays_for_saves_) paid_for_ |= RegisterSet::Range(start, start + node.rows);
}

void Board::Unplace(PieceId id) {
  spill::Piece& piece = pieces_[id];
  if (piece.reg >= 0) occupancy_.Release(piece.ticks, std::exchange(piece.reg, spill::Piece::kUnplaced), RowsOf(id));
}

void Board::Lift(const Node& node) {
  const int start = StartOf(node);
  ForEachRun(node, [&](CellId id, Segment ticks) {
    occupancy_.Release(ticks, start + in_.values.cell(id).row - node.first_row, in_.values.cell(id).rows);
  });
  for (const PieceId id : node.pieces) pieces_[id].reg = spill::Piece::kUnplaced;
}

// To free registers takes several times as long as to take them, so for many nodes it starts afresh with the rest.
void Board::LiftAll(std::span<const Node* const> nodes) {
  constexpr int kFewOfThePieces = 16;
  if (Count(nodes) * kFewOfThePieces < pieces_.pieces.size()) {
    for (const Node* node : nodes) Lift(*node);
    return;
  }
  for (const Node* node : nodes) {
    for (const PieceId id : node->pieces) pieces_[id].reg = spill::Piece::kUnplaced;
  }
  occupancy_.Reset(in_.program.steps.tick_count(), in_.values.space().rows);
  for (const Borrowed& each : borrowed_) occupancy_.Take(each.ticks, each.first, each.rows);
  for (auto piece = pieces_.pieces.begin(); piece != pieces_.pieces.end();) {
    spill::Piece run = *piece;
    for (++piece; piece != pieces_.pieces.end() && piece->cell == run.cell && piece->reg == run.reg &&
                  piece->ticks.begin == run.ticks.end;
         ++piece)
      run.ticks.end = piece->ticks.end;
    if (run.reg >= 0) occupancy_.Take(run.ticks, run.reg, in_.values.cell(run.cell).rows);
  }
}

Board::Checkpoint Board::MakeCheckpoint() {
  has_checkpoints_ = true;
  return {changes_.size(), written_by_subroutines_, paid_for_};
}

void Board::DropCheckpoints() {
  has_checkpoints_ = false;
  changes_.clear();
}

void Board::Restore(const Checkpoint& checkpoint) {
  for (; changes_.size() > checkpoint.changes; changes_.pop_back())
    (*changes_.back().sets)[changes_.back().routine] = changes_.back().before;
  written_by_subroutines_ = checkpoint.written_by_subroutines;
  paid_for_ = checkpoint.paid_for;
}

std::vector<RoutineId> Board::NarrowedSince(const Checkpoint& checkpoint) const {
  std::vector<RoutineId> routines;
  for (const Change& change : std::span(changes_).subspan(checkpoint.changes)) {
    if (change.sets == &kept_across_) routines.push_back(change.routine);
  }
  return routines;
}

void Board::Anchor(std::span<const PieceId> pieces) {
  for (const PieceId id : pieces) pieces_[id].anchored = true;
  has_anchors_ = true;
}

void Board::ReleaseAnchors() {
  if (!std::exchange(has_anchors_, false)) return;
  for (spill::Piece& piece : pieces_.pieces) piece.anchored = false;
}

void Board::Borrow(int step, int first, int rows) {
  const int tick = spill::ReadTick(step);
  occupancy_.Take(borrowed_.emplace_back(Borrowed{{tick - 1, tick + 1}, first, rows}).ticks, first, rows);
  if (has_subroutines_) NoteWritten(in_.program.RoutineAtTick(tick), RegisterSet::Range(first, first + rows));
}

RegisterSet Board::FreeIn(Segment ticks) const {
  const RegisterSet free = in_.registers.pool & ~occupancy_.TakenIn(ticks);
  return has_subroutines_ ? free & ~kept_across_[in_.program.RoutineAtTick(ticks.begin)] : free;
}

RegisterSet Board::UsableIn(spill::BlockId block) const {
  const RegisterSet usable = in_.registers.pool & ~(dear() | untouched_);
  return has_subroutines_ ? usable & ~kept_across_[in_.program.graph[block].routine] : usable;
}

RegisterSet Board::OverwrittenByCalls() const {
  RegisterSet rows = in_.registers.kept_by_calls.Any() ? ~in_.registers.kept_by_calls : RegisterSet();
  rows |= written_by_subroutines_;
  if (!allotments_.empty()) rows |= allotments_[RoutineId(0)];
  return rows;
}

void Board::LeaveOneUntouched() {
  if (!pays_for_saves_) return;
  const int spare = (in_.registers.pool & ~in_.registers.cost_a_save & ~paid_for_).Last();
  if (spare >= 0) untouched_.Set(spare);
}

RegisterSet Board::CheapFor(PieceId piece) const {
  const RegisterSet cheap = ~(in_.registers.cost_a_save | untouched_) | paid_for_;
  const RoutineId routine = has_subroutines_ ? in_.program.RoutineAtTick(pieces_[piece].ticks.begin) : RoutineId(0);
  return routine == RoutineId(0) ? cheap : cheap & ClaimedBy(routine);
}

}  // namespace spillway::regalloc
