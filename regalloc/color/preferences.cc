#include "regalloc/color/preferences.h"

#include <algorithm>

#include "regalloc/color/streams.h"

namespace spillway::regalloc {

// A single row goes beside another, if there is one, rather than break up a pair.
template <typename Set>
void Preferences::PreferHoles(const Node& node, Set& starts) const {
  const int end = board_.pieces()[node.pieces.back()].ticks.end;
  const Set closed = board_.occupancy().TakenIn<Set>({end - 1, end}) | ~Set(board_.input().registers.pool);
  const Set even = Set::Every(2);
  starts.Prefer((closed.ShiftedDown(1) & even) | (closed.ShiftedDown(-1) & ~even));
}

template <typename Set>
Direction Preferences::NarrowIn(const Node& node, Set& starts) const {
  bool pays = false;
  if (board_.has_costs()) {
    const Set cheap = Set(board_.CheapFor(node.pieces.back())).RunStarts(node.rows);
    starts.Prefer(cheap);
    pays = board_.pays_for_saves() && (starts & cheap).None();
  }
  if (node.Has(Constraint::Kind::kStreamed) && !pays) {
    if (const int start = StartForCopy(node, RegisterSet(starts)); start >= 0) return {.from = start};
    starts = Set(StartsForStreams(board_, node, RegisterSet(starts)));
  }
  // Nodes that sit on their natural boundaries leave holes that others can use.
  if (node.rows > 1) starts.Prefer(Set::Every(2));
  // Once a function has to pay for a register, it takes the lowest, so that the saves are few and adjoin.
  if (pays) return {};
  if (const int start = node.Has(Constraint::Kind::kCopy) ? StartForCopy(node, RegisterSet(starts)) : -1; start >= 0)
    return {.from = start};
  // The registers that survive calls are left for the values that have to.
  if (!board_.input().calls.all().empty()) starts.Prefer(Set(board_.OverwrittenByCalls()).RunStarts(node.rows));
  if (node.rows >= 4) starts.Prefer(Set::Every(4));
  if (node.rows == 1) PreferHoles(node, starts);
  return {.from_top = FromTop(node)};
}

Direction Preferences::Narrow(const Node& node, RegisterSet& starts) const {
  return WithSetFor(board_.input().values.space().rows, [&]<typename Set>() {
    Set own(starts);
    const Direction direction = NarrowIn(node, own);
    starts = RegisterSet(own);
    return direction;
  });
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

int Preferences::StartForCopy(const Node& node, const RegisterSet& starts) const {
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
  return best;
}

}  // namespace spillway::regalloc
