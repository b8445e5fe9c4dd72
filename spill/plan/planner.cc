#include "spill/plan/planner.h"

#include <algorithm>

#include "spill/plan/range_max.h"

namespace spillway::spill {
namespace {

// Keeps a free eviction from having an infinite score, so that distance still orders those.
constexpr double kLeastCost = 1e-3;

using StepId = Id<struct StepTag>;

class Planner {
 public:
  Planner(const Program& program, const Values& values, const CallSites& calls, const LinkIndex& index,
          EvictionCosts& costs, Pieces& pieces, Pressure& pressure)
      : program_(program),
        values_(values),
        calls_(calls),
        index_(index),
        costs_(costs),
        pieces_(pieces),
        pressure_(pressure),
        rows_(pressure.rows()) {}

  void Run(const PlanOptions& options) {
    whole_operands_ = options.whole_operands;
    freed_.assign(rows_.size() + 1, 0);
    overfull_before_.assign(rows_.size() + 1, 0);
    cold_runs_.Assign(values_.cells().size());
    FindLimits(options.capacity);
    ListGaps();
    for (const RoutineId routine : program_.graph.callees_first()) {
      pressure_.AddCalls(program_, calls_, routine, options.capacity);
      Sweep(routine);
      pressure_.SetPeak(program_, routine);
    }
    for (const RoutineId routine : program_.graph.routines().ids()) ApplyEvictions(TicksOf(program_, routine));
    if (options.take_back) TakeBack();
  }

 private:
  struct Candidate {
    PieceId piece;
    CellId cell;
    int end = 0;
    int relief_end = 0;  // the next use, which may be past the end of the piece
    float cost = 0;
    int costed_at = -1;
  };

  // A run of a cell's gaps, none hotter than `weight`.
  struct ColdRun {
    PieceId first;
    PieceId last;
    double weight = 0;
  };

  int RowsOf(PieceId id) const { return values_.cell(pieces_[id].cell).rows; }

  // A subroutine must leave room for what its callers cannot evict: pinned values, and the results of the call.
  void FindLimits(Capacity capacity) {
    const IdVector<RoutineId, visa::Routine>& routines = program_.graph.routines();
    limits_.Assign(routines.size(), capacity.rows);
    if (routines.size() == 1) return;
    IdVector<RoutineId, CellId> counted(routines.size());
    for (const Piece& piece : pieces_.pieces) {
      if (!piece.pinned && !piece.writes) continue;
      calls_.ForEachCrossed(values_, piece.cell, piece.ticks, [&](const CallSites::Site& site) {
        if (site.callee.valid() && std::exchange(counted[site.callee], piece.cell) != piece.cell)
          limits_[site.callee] -= values_.cell(piece.cell).rows;
      });
    }
    for (auto id = program_.graph.callees_first().rbegin(); id != program_.graph.callees_first().rend(); ++id) {
      int inherited = 0;
      for (const RoutineId caller : routines[*id].callers)
        inherited = std::max(inherited, capacity.rows - limits_[caller]);
      limits_[*id] -= inherited;
    }
  }

  // Applies to `rows_` the evictions that `freed_` holds as differences.
  void ApplyEvictions(Segment ticks) {
    int freed = 0;
    for (int tick = ticks.begin; tick < ticks.end; ++tick) rows_[tick] -= freed += std::exchange(freed_[tick], 0);
  }

  // Records that a piece's rows are free. `freed_` starts afresh in each routine.
  void Free(const Piece& piece, int rows) {
    if (piece.ticks.Covers(now_)) freed_now_ += rows;
    freed_[piece.ticks.begin] += rows;
    if (piece.ticks.end < TicksOf(program_, program_.RoutineAtTick(piece.ticks.begin)).end)
      freed_[piece.ticks.end] -= rows;
  }

  void ListGaps() {
    starting_.Reset(program_.steps.count(), pieces_.pieces.size());
    for (PieceId id = pieces_.pieces.next_id().previous(); id.valid(); id = id.previous()) {
      if (pieces_[id].evictable()) starting_.Prepend(StepId(StepOfTick(pieces_[id].ticks.begin)), id);
    }
  }

  void WeighOverfullTicks(int limit) {
    double overfull = overfull_before_[swept_.begin] = 0;
    for (int tick = swept_.begin; tick < swept_.end; ++tick) {
      if (rows_[tick] > limit) overfull += program_.WeightAt(StepOfTick(tick));
      overfull_before_[tick + 1] = overfull;
    }
  }

  void Sweep(RoutineId routine) {
    swept_ = TicksOf(program_, routine);
    ApplyEvictions(swept_);
    WeighOverfullTicks(limits_[routine]);
    active_.clear();
    freed_now_ = 0;
    for (now_ = swept_.begin; now_ < swept_.end; ++now_) {
      freed_now_ += freed_[now_];
      if (!IsWriteTick(now_)) {
        for (const PieceId id : starting_[StepId(StepOfTick(now_))]) Activate(id);
      }
      while (rows_[now_] - freed_now_ > limits_[routine] && EvictBest()) {
      }
    }
    now_ = -1;
    ApplyEvictions(swept_);
  }

  void Activate(PieceId id) {
    if (overfull_before_[pieces_[id].ticks.end] <= overfull_before_[now_]) return;
    // The relief goes on through the cuts that follow, if the next use is no hotter than here.
    const CellId cell = pieces_[id].cell;
    const double weight = program_.WeightAt(StepOfTick(pieces_[id].ticks.end - 1));
    // An earlier gap of the same run and weight has looked ahead already.
    ColdRun& known = cold_runs_[cell];
    PieceId last = known.weight == weight && known.first <= id ? std::max(id, known.last) : id;
    while (last.next() < pieces_.of_cell[cell].last) {
      const Piece& next = pieces_[last.next()];
      if (next.is_use || next.ticks.begin != pieces_[last].ticks.end || next.ticks.end > swept_.end) break;
      if (program_.WeightAt(StepOfTick(next.ticks.end - 1)) > weight) break;
      last = last.next();
    }
    known = {id, last, weight};
    active_.emplace_back() = {id, pieces_[id].cell, pieces_[id].ticks.end, pieces_[last].ticks.end};
  }

  // False if the candidate has been evicted.
  bool Refresh(Candidate& candidate) const {
    if (candidate.costed_at == costs_.ChangesTo(candidate.cell)) return true;
    const Piece& piece = pieces_[candidate.piece];
    if (!piece.resident()) return false;
    candidate.cost = static_cast<float>(std::max(kLeastCost, costs_.RecentCost(piece.group)));
    candidate.costed_at = costs_.ChangesTo(candidate.cell);
    return true;
  }

  // False if nothing can be evicted here. Colouring then reports the instruction, if it really cannot fit.
  bool EvictBest() {
    Candidate* best = nullptr;
    double best_score = 0;
    Candidate* kept = active_.data();
    for (Candidate& candidate : active_) {
      if (candidate.end <= now_ || !Refresh(candidate)) continue;
      const double score = (overfull_before_[candidate.relief_end] - overfull_before_[now_]) / candidate.cost;
      if (best == nullptr || score > best_score) {
        best = kept;
        best_score = score;
      }
      *kept++ = candidate;
    }
    active_.resize(kept - active_.data());
    if (best == nullptr) return false;
    // A cost also depends on other values, which may have been evicted since.
    const auto cost = static_cast<float>(std::max(kLeastCost, costs_.Cost(pieces_[best->piece].group)));
    if (std::exchange(best->cost, cost) < cost) return true;
    const bool at_call =
        IsWriteTick(now_) && std::ranges::binary_search(calls_.all(), StepOfTick(now_), {}, &CallSites::Site::step);
    const EvictionCause cause = at_call ? EvictionCause::kCall : EvictionCause::kPressure;
    Evict(pieces_[best->piece].group, cause);
    if (whole_operands_) EvictRestOfOperand(*best, cause);
    return true;
  }

  void EvictRestOfOperand(const Candidate& evicted, EvictionCause cause) {
    for (const Candidate& other : active_) {
      if (other.end == evicted.end && values_.cell(other.cell).root == values_.cell(evicted.cell).root)
        Evict(pieces_[other.piece].group, cause);
    }
  }

  // Also evicts the neighbours that have become free to evict, which moves the fills up to the uses.
  void Evict(PieceId first, EvictionCause cause) {
    pending_.assign(1, first);
    while (!pending_.empty()) {
      const PieceId group = pending_.back();
      pending_.pop_back();
      if (!pieces_[group].evictable() || (group != first && costs_.Cost(group) > 0)) continue;
      costs_.NoteEvicted(group);
      pieces_.SetEvicted(group, cause);
      evicted_.push_back(group);
      pieces_.ForEachInGroup(group, [this](PieceId id) { Free(pieces_[id], RowsOf(id)); });
      for (const LinkId link : index_.in[group]) pending_.push_back(pieces_[pieces_.links[link].from].group);
      for (const LinkId link : index_.out[group]) pending_.push_back(pieces_[pieces_.links[link].to].group);
    }
    costs_.NoteChange(pieces_[first].cell);
  }

  // A stretch is a connected set of evicted groups: one stay in memory.
  struct Stretch {
    int first = 0;
    int count = 0;
    double cost = 0;
  };

  std::vector<Stretch> FindStretches(std::vector<PieceId>& members) const {
    std::vector<Stretch> stretches;
    std::vector<bool> seen(pieces_.pieces.size());
    const auto add = [&](PieceId piece) {
      const PieceId group = pieces_[piece].group;
      if (pieces_[group].resident() || seen[group.index()]) return;
      seen[group.index()] = true;
      members.push_back(group);
    };
    for (const PieceId start : evicted_) {
      Stretch stretch{Count(members)};
      add(start);
      for (int i = stretch.first; i < Count(members); ++i) {
        for (const LinkId link : index_.in[members[i]]) add(pieces_.links[link].from);
        for (const LinkId link : index_.out[members[i]]) {
          add(pieces_.links[link].to);
          if (pieces_.Reloads(pieces_.links[link])) stretch.cost += costs_.ReloadCostAt(pieces_.links[link]);
        }
      }
      stretch.count = Count(members) - stretch.first;
      if (stretch.count != 0) stretches.push_back(stretch);
    }
    std::ranges::stable_sort(stretches, std::greater(), &Stretch::cost);
    return stretches;
  }

  bool Restore(std::span<const PieceId> groups) {
    bool fits = true;
    for (const PieceId group : groups) {
      pieces_.ForEachInGroup(group, [&](PieceId id) {
        const Segment ticks = pieces_[id].ticks;
        // A subroutine may not outgrow the peak that its callers were planned for.
        const RoutineId routine = program_.RoutineAtTick(ticks.begin);
        const int limit = routine == RoutineId(0) ? limits_[routine] : pressure_.PeakOf(routine);
        fits = fits && room_.Max(ticks.begin, ticks.end) + RowsOf(id) <= limit;
      });
    }
    if (!fits) return false;
    for (const PieceId group : groups) {
      pieces_.SetEvicted(group, EvictionCause::kNotEvicted);
      costs_.NoteChange(pieces_[group].cell);
      pieces_.ForEachInGroup(
          group, [&](PieceId id) { room_.Add(pieces_[id].ticks.begin, pieces_[id].ticks.end, RowsOf(id)); });
    }
    return true;
  }

  void TakeBack() {
    if (evicted_.empty()) return;
    room_.Reset(rows_);
    std::vector<PieceId> members;
    for (const Stretch& stretch : FindStretches(members)) {
      const std::span<const PieceId> groups(&members[stretch.first], stretch.count);
      if (Restore(groups) || groups.size() == 1) continue;
      for (const PieceId& group : groups) {
        if (costs_.ReloadCost(group) > 0) Restore({&group, 1});
      }
    }
  }

  const Program& program_;
  const Values& values_;
  const CallSites& calls_;
  const LinkIndex& index_;
  EvictionCosts& costs_;
  Pieces& pieces_;
  Pressure& pressure_;
  std::vector<int>& rows_;

  IdVector<RoutineId, int> limits_;
  Chains<StepId, PieceId> starting_;     // the gaps, by their first step
  std::vector<double> overfull_before_;  // the weight of the overfull ticks before each tick
  std::vector<int> freed_;               // differences of the rows that evictions free
  std::vector<Candidate> active_;
  IdVector<CellId, ColdRun> cold_runs_;
  std::vector<PieceId> pending_;
  std::vector<PieceId> evicted_;
  RangeMax room_;
  Segment swept_;
  bool whole_operands_ = false;
  int now_ = -1;
  int freed_now_ = 0;
};

}  // namespace

void PlanEvictions(const Program& program, const Values& values, const CallSites& calls, const LinkIndex& index,
                   const PlanOptions& options, EvictionCosts& costs, Pieces& pieces, Pressure& pressure) {
  Planner(program, values, calls, index, costs, pieces, pressure).Run(options);
}

void FillStraightIntoBoundCopies(const Program& program, const Values& values, Pieces& pieces) {
  for (const AccessId id : values.table().accesses.ids()) {
    const Access& write = values.access(id);
    if (write.root == kFileRoot || !values.table().roots[write.root].owns_rows || !write.writes() ||
        !write.operand.valid() || program.InstAt(write.step).kind != host::InstructionKind::kCopy)
      continue;
    const Access& read = values.access(id.previous().valid() ? id.previous() : id);
    if (read.step != write.step || read.effect != Effect::kRead) continue;
    Piece& source = pieces[pieces.piece_of[id.previous()]];
    if (source.writes || !source.is_one_step() || !source.out.valid() || pieces[pieces.links[source.out].to].resident())
      continue;
    source.ticks.end = WriteTick(write.step);
    source.ends_early = true;
  }
}

bool IsForced(const Program& program, const Values& values, CellId cell) {
  if (!program.code.Forces(values.space().file)) return false;
  const auto is_always_spilled = [&](VarId id) { return program.code[id].spilling == host::Spilling::kAlways; };
  if (const VarId variable = values.RootOf(cell).variable; variable.valid()) return is_always_spilled(variable);
  const int begin = values.cell(cell).row * values.space().row_bytes;
  const int end = begin + values.cell(cell).rows * values.space().row_bytes;
  return !values.IsShared(cell) && std::ranges::any_of(values.table().fixed_variables, [&](VarId id) {
    const int first = program.code[id].fixed_byte;
    return is_always_spilled(id) && first < end && begin < first + program.code.FactsOf(id).size_bytes;
  });
}

void EvictEverywhere(CellId cell, Pieces& pieces) {
  for (const PieceId id : pieces.of_cell[cell]) {
    if (pieces[id].evictable()) pieces.SetEvicted(id, EvictionCause::kForced);
    if (!pieces[id].out.valid() || pieces[id].pinned) continue;
    Link& link = pieces.links[pieces[id].out];
    link.via_memory = pieces[id].is_use && pieces[link.to].is_use;
  }
}

}  // namespace spillway::spill
