#include "regalloc/color/preferences.h"

#include <algorithm>
#include <bit>

namespace spillway::regalloc {

Direction Preferences::Narrow(const Node& node, RegisterSet& starts) const {
  const BoardInput& in = board_.input();
  if (board_.has_costs()) starts.Prefer(board_.CheapFor(node.pieces.back()).RunStarts(node.rows));
  // Once a function has to pay for a register, it takes the lowest, so that the saves are few and adjoin.
  const bool pays =
      board_.pays_for_saves() && (starts & board_.CheapFor(node.pieces.back()).RunStarts(node.rows)).None();
  // Nodes that sit on their natural boundaries leave holes that others can use.
  const int natural = std::min(4, static_cast<int>(std::bit_floor(static_cast<unsigned>(node.rows))));
  if (natural > 1) starts.Prefer(RegisterSet::Every(2));
  if (pays) return {};
  if (node.Has(Constraint::Kind::kCopy) && PreferCopies(node, starts)) return {};
  // The registers that survive calls are left for the values that have to.
  if (!in.calls.all().empty()) starts.Prefer(board_.OverwrittenByCalls().RunStarts(node.rows));
  if (natural > 2) starts.Prefer(RegisterSet::Every(natural));
  if (node.rows == 1) PreferHoles(node, starts);
  return {.from_top = FromTop(node)};
}

// Subroutines have the top of the file, so their callers fill it from the bottom.
bool Preferences::FromTop(const Node& node) const {
  const spill::Program& program = board_.input().program;
  if (program.graph.routines().size() == 1) return node.rows >= kTuning.wide_rows;
  const int first = board_.pieces()[node.pieces.front()].ticks.begin;
  const spill::Segment last = board_.pieces()[node.pieces.back()].ticks;
  return program.RoutineAtTick(last.begin) != spill::RoutineId(0) ||
         program.BlockAtTick(first) == program.BlockAtTick(last.end - 1);
}

bool Preferences::PreferCopies(const Node& node, RegisterSet& starts) const {
  const spill::Pieces& pieces = board_.pieces();
  int best = -1;
  double best_weight = 0;
  for (const PieceId id : node.pieces) {
    for (const Constraint& rule : board_.ConstraintsOf(id)) {
      if (rule.kind != Constraint::Kind::kCopy || rule.WishedFor(pieces) < 0) continue;
      const int start = rule.WishedFor(pieces) - board_.OffsetIn(node, id);
      // The copy is where the two pieces meet.
      const int tick = std::max(pieces[id].ticks.begin, rule.other.valid() ? pieces[rule.other].ticks.begin : 0);
      const double weight = board_.input().program.WeightAt(spill::StepOfTick(tick));
      if (weight <= best_weight || !starts.Contains(start)) continue;
      best = start;
      best_weight = weight;
    }
  }
  if (best >= 0) starts = RegisterSet::Range(best, best + 1);
  return best >= 0;
}

void Preferences::AvoidBankConflicts(const BankMasks& banks, const Node& node, RegisterSet& starts) const {
  if (board_.input().values.space().reads.rule == visa::StallRule::kNone) return;
  for (const bool bundles : {true, false}) {
    for (const PieceId id : node.pieces) {
      for (const Constraint& rule : board_.ConstraintsOf(id)) {
        const int other = rule.kind == Constraint::Kind::kReadTogether ? board_.pieces()[rule.other].reg : -1;
        if (other < 0 || (!bundles && !rule.with_third_read)) continue;
        starts.Prefer(
            ~(bundles ? banks.SameBundleAs<RegisterSet>(other) : banks.SameBankAs<RegisterSet>(other)).ShiftedDown(board_.OffsetIn(node, id)));
      }
    }
  }
}

// A single row goes beside another, if there is one, rather than break up a pair.
void Preferences::PreferHoles(const Node& node, RegisterSet& starts) const {
  const int end = board_.pieces()[node.pieces.back()].ticks.end;
  const RegisterSet closed = board_.occupancy().TakenIn({end - 1, end}) | ~board_.input().registers.pool;
  const RegisterSet even = RegisterSet::Every(2);
  starts.Prefer((closed.ShiftedDown(1) & even) | (closed.ShiftedDown(-1) & ~even));
}

}  // namespace spillway::regalloc
