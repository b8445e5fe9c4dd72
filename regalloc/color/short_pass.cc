#include "regalloc/color/short_pass.h"

#include <algorithm>
#include <array>

#include "regalloc/color/free_times.h"
#include "regalloc/color/overlap.h"
#include "spill/problem/shorthands.h"

namespace spillway::regalloc {
namespace {

using spill::LifeId;
using spill::OperandId;
using spill::Shorts;

// `Set` has a bit for each register of the file, and few more.
template <typename Set>
class ShortPlacer {
 public:
  ShortPlacer(const Board& board, const Pace* pace, Shorts& shorts)
      : board_(board),
        program_(board.input().program),
        code_(program_.code),
        values_(board.input().values),
        space_(values_.space()),
        pace_(pace),
        shorts_(shorts),
        row_units_(space_.row_units()),
        long_positions_(code_.operand_count()),
        long_results_(program_.steps.count()),
        first_to_end_(program_.steps.count() + 1, kNoRegister) {}

  std::vector<spill::BlockId> Run() {
    std::vector<spill::BlockId> failed;
    for (LifeId id(0); id < shorts_.lives().next_id();) {
      const spill::BlockId block = program_.steps.BlockAt(shorts_.lives()[id].first_step);
      StartBlock(block);
      bool fits = true;
      for (; id < shorts_.lives().next_id() && shorts_.lives()[id].first_step <= tail_; id = id.next())
        fits = fits && Place(id);
      if (!fits) failed.push_back(block);
    }
    return failed;
  }

 private:
  static constexpr int16_t kNoRegister = -1;
  static constexpr int kMostReadsLookedAt = 8;
  // A file of so few, such as the flags, has no register to save for a load.
  static constexpr int kMostRowsThatTakeTurns = 16;

  // Where an operand starts.
  struct Position {
    int16_t reg = kNoRegister;
    int16_t unit = 0;
  };
  struct Ending {
    int step;
    int reg;
    int rows;
  };
  // What the instructions of a life say about its place.
  struct Choice {
    Set starts;
    int wish = kNoRegister;  // the start that makes a copy vanish
  };

  void StartBlock(spill::BlockId block) {
    step_ = program_.steps.HeadOf(block);
    tail_ = program_.steps.TailOf(block);
    free_ = Set(board_.UsableIn(block));
    near_long_ = board_.occupancy().template TakenIn<Set>(program_.steps.TicksOf(block));
    times_.Clear();
    endings_.clear();
    next_ending_ = 0;
    const IdVector<spill::AccessId, spill::Access>& accesses = values_.table().accesses;
    for (; next_access_ < accesses.next_id(); next_access_ = next_access_.next()) {
      const spill::Access& access = accesses[next_access_];
      if (!access.operand.valid() || access.step > tail_) break;
      if (access.step >= step_ && access.needs_register()) NoteLong(access, board_.pieces().piece_of[next_access_]);
    }
  }

  void NoteLong(const spill::Access& access, PieceId id) {
    const spill::Piece& piece = board_.pieces()[id];
    if (piece.ticks.end <= spill::ReadTick(access.step + 1)) endings_.push_back({access.step, piece.reg, access.rows});
    if (access.writes()) long_results_[access.step] = 1;
    if (access.continues) return;
    const host::Operand& operand = code_[access.operand];
    const spill::VariableRows& rows = code_.RowsOf(spill::VarId(operand.variable));
    const int unit = rows.first_unit + operand.offset + values_.OffsetInShared(access.cell);
    long_positions_[access.operand.index()] = {static_cast<int16_t>(piece.reg - access.row + (unit >> rows.shift)),
                                               static_cast<int16_t>(unit & (row_units_ - 1))};
  }

  // Frees the registers of what has been read for the last time by then.
  void AdvanceTo(int step) {
    for (; step_ < step; ++step_) {
      for (int reg = first_to_end_[step_ + 1]; reg != kNoRegister; reg = next_to_end_[reg]) {
        free_.Set(reg);
        times_.HoldUntil(reg, 1, free_at_[reg]);
      }
    }
    for (; pace_ != nullptr && next_ending_ < endings_.size() && endings_[next_ending_].step <= step; ++next_ending_) {
      const Ending& ending = endings_[next_ending_];
      times_.HoldUntil(ending.reg, ending.rows, pace_->timetable.StartOf(program_, ending.step) + 1);
    }
  }

  bool Place(LifeId id) {
    Shorts::Life& life = shorts_.lives()[id];
    const std::span<const Shorts::Row> rows = shorts_.RowsOf(life);
    AdvanceTo(life.first_step);
    spill::Segment ticks{spill::WriteTick(life.first_step), 0};
    for (const Shorts::Row& row : rows) ticks.end = std::max(ticks.end, row.ticks.end);
    Choice choice{(free_ & ~board_.occupancy().template TakenIn<Set>(ticks)).RunStarts(life.rows)};
    if (life.stride > 1) choice.starts &= Set::Every(life.stride);
    // No long value has these registers anywhere in its life, so only its first and last steps can break a rule.
    // From here on, its own operands count their registers from its start.
    life.reg = 0;
    ObeyRules(id, life.first_step, choice);
    if (life.last_step != life.first_step && long_results_[life.last_step] != 0) ObeyRules(id, life.last_step, choice);
    if (choice.starts.None()) return false;
    life.reg = choice.starts.Contains(choice.wish) ? choice.wish : Choose(id, choice.starts);
    for (int reg = life.reg; const Shorts::Row& row : rows) Take(reg++, row);
    return true;
  }

  void Take(int reg, const Shorts::Row& row) {
    if (row.ticks.end == 0) return;
    free_.Reset(reg);
    free_at_[reg] = row.free_at;
    if (reg < kMostRowsThatTakeTurns) taken_until_[reg] = row.ticks.end;
    next_to_end_[reg] = std::exchange(first_to_end_[spill::StepOfTick(row.ticks.end)], static_cast<int16_t>(reg));
  }

  LifeId LifeOf(OperandId id) const { return shorts_.MemberOf(code_.UseOf(id).variable).life; }

  // It has no register if its life comes after `current`.
  Position PositionOf(OperandId id, LifeId current) const {
    const Shorts::Member& member = shorts_.MemberOf(code_.UseOf(id).variable);
    if (!member.life.valid()) return long_positions_[id.index()];
    if (member.life > current) return {};
    const int unit = member.byte + operands_[id.index()].offset;
    return {static_cast<int16_t>(shorts_.lives()[member.life].reg + (unit >> row_shift_)),
            static_cast<int16_t>(unit & (row_units_ - 1))};
  }

  // Only a source that ends where a result begins can share its registers. Whichever is placed later sees to the rule.
  void ObeyRules(LifeId id, int step, Choice& choice) const {
    const spill::InstId inst = program_.steps.InstAt(step);
    const IdRange<OperandId> operands = code_.OperandsOf(inst);
    const bool is_copy = code_.problem().instructions[inst.index()].kind == host::InstructionKind::kCopy;
    for (const OperandId result : operands) {
      if (!Writes(code_.UseOf(result).effect) || code_.UseOf(result).file != space_.file) continue;
      const LifeId written = LifeOf(result);
      if (written > id || spill::IsClobber(operands_[result.index()])) continue;
      for (const OperandId source : operands) {
        if (code_.UseOf(source).effect != spill::Effect::kRead || code_.UseOf(source).file != space_.file) continue;
        const bool copies = is_copy && source == operands.first;
        const host::Overlap rule = RuleBetween(operands_[result.index()], operands_[source.index()]);
        if ((copies || rule != host::Overlap::kAny) && (LifeOf(source) == id) != (written == id))
          Relate(result, source, {id, written == id, copies, rule}, choice);
      }
    }
  }

  struct Relation {
    LifeId life;
    bool is_result;
    bool copies;
    host::Overlap rule;
  };

  void Relate(OperandId result, OperandId source, Relation relation, Choice& choice) const {
    const Position to = PositionOf(result, relation.life);
    const Position from = PositionOf(source, relation.life);
    if (to.reg == kNoRegister || from.reg == kNoRegister) return;
    const int result_rows = code_.UseOf(result).count;
    const int source_rows = code_.UseOf(source).count;
    const bool can_coincide = result_rows == source_rows && to.unit == from.unit;
    // The start that puts the result so many registers above the source.
    const auto start_for = [&](int distance) {
      return relation.is_result ? from.reg + distance - to.reg : to.reg - distance - from.reg;
    };
    if (can_coincide && (relation.copies || relation.rule == host::Overlap::kInPlace)) choice.wish = start_for(0);
    const Distances barred = BarredDistances(relation.rule, result_rows, source_rows, can_coincide);
    for (int distance = barred.low; distance <= barred.high; ++distance) {
      if ((distance != 0 || !barred.but_zero) && choice.starts.Contains(start_for(distance)))
        choice.starts.Reset(start_for(distance));
    }
  }

  int Choose(LifeId id, Set starts) const {
    const Shorts::Life& life = shorts_.lives()[id];
    if (life.rows > 1) starts.Prefer(Set::Every(2));
    if (pace_ != nullptr && space_.rows <= kMostRowsThatTakeTurns) return LongestFree(starts, life.rows);
    if (pace_ == nullptr) return life.rows >= kTuning.wide_rows ? starts.Last() : starts.First();
    times_.KeepFreeBy(life.wanted_at, life.rows, starts);
    starts.Prefer((~near_long_).RunStarts(life.rows));
    for (int read = space_.reads.rule == visa::StallRule::kNone ? 0 : life.last_read, left = kMostReadsLookedAt;
         read != 0 && left > 0; read = shorts_.reads()[read].previous, --left)
      AvoidBankConflicts(id, shorts_.reads()[read].step, starts);
    return times_.BestFit(starts, life.rows, life.wanted_at);
  }

  int LongestFree(Set starts, int rows) const {
    const auto last_taken = [&](int start) {
      return *std::max_element(&taken_until_[start], &taken_until_[start] + rows);
    };
    int best = starts.First();
    for (; starts.Any(); starts.Reset(starts.First())) {
      if (last_taken(starts.First()) < last_taken(best)) best = starts.First();
    }
    return best;
  }

  // With the other sources of the step that have their registers.
  void AvoidBankConflicts(LifeId id, int step, Set& starts) const {
    const spill::InstId inst = program_.steps.InstAt(step);
    if (code_.problem().instructions[inst.index()].bypasses_read_ports) return;
    Set bundles;
    Set banks;
    int reads = 0;
    int own_row = 0;
    for (const OperandId source : code_.OperandsOf(inst)) {
      if (code_.UseOf(source).effect != spill::Effect::kRead || code_.UseOf(source).file != space_.file) continue;
      reads = std::max(reads + 1, operands_[source.index()].read_port + 1);
      const int reg = PositionOf(source, id).reg;
      if (LifeOf(source) == id) {
        own_row = reg;
      } else if (reg >= 0) {
        bundles |= pace_->banks.template SameBundleAs<Set>(reg);
        banks |= pace_->banks.template SameBankAs<Set>(reg);
      }
    }
    if (banks.None()) return;
    starts.Prefer(~bundles.ShiftedDown(own_row));
    if (reads > 2) starts.Prefer(~banks.ShiftedDown(own_row));
  }

  const Board& board_;
  const spill::Program& program_;
  const spill::Code& code_;
  const spill::Values& values_;
  const spill::RowSpace& space_;
  const host::Operand* operands_ = code_.problem().operands.data();
  const Pace* pace_;
  Shorts& shorts_;
  int row_units_;
  int row_shift_ = std::countr_zero(static_cast<unsigned>(row_units_));
  std::vector<Position> long_positions_;  // by operand
  std::vector<uint8_t> long_results_;     // by step: whether it has one
  spill::AccessId next_access_{0};
  std::array<int, kMostRowsThatTakeTurns> taken_until_{};

  // Of the current block.
  int step_ = 0;
  int tail_ = 0;
  Set free_;       // of short variables
  Set near_long_;  // those that a long variable has anywhere in it
  FreeTimes<Set> times_;
  std::vector<Ending> endings_;  // of long variables
  size_t next_ending_ = 0;
  // For each step, a chain of the registers that its results may take over.
  std::vector<int16_t> first_to_end_;
  std::array<int16_t, Set::kSize> next_to_end_;
  std::array<int, Set::kSize> free_at_;
};

}  // namespace

std::vector<spill::BlockId> PlaceShorts(const Board& board, const Pace* pace, Shorts& shorts) {
  if (shorts.lives().empty()) return {};
  return WithSetFor(board.input().values.space().rows,
                    [&]<typename Set>() { return ShortPlacer<Set>(board, pace, shorts).Run(); });
}

}  // namespace spillway::regalloc
