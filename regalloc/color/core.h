// The colouring core, shared by kernels and by plain interference graphs.
//
// A node takes a run of consecutive colours. The core narrows the places where that run may start, word-parallel,
// from hard constraints down to preferences, and takes an end of what is left. A problem supplies the order of the
// nodes, what their neighbours have taken, and what to do when no place is left.
#pragma once

namespace spillway::regalloc {

// Keeps the starts at which the `size` colours from `offset` on are all in `free`.
template <typename Set>
void KeepFitting(Set& starts, const Set& free, int offset, int size) {
  starts &= free.RunStarts(size).ShiftedDown(offset);
}

// The part of a choice that is left once constraints and preferences have narrowed the starts.
struct Direction {
  // Wide and narrow nodes fill the colours from opposite ends, so that narrow ones do not break up long runs.
  bool from_top = false;
  // Otherwise the first start from here on, wrapping round.
  int from = 0;
};

template <typename Set>
int PickStart(const Set& starts, Direction direction) {
  if (direction.from_top) return starts.Last();
  const int start = starts.First(direction.from);
  return start >= 0 ? start : starts.First();
}

// Colours every node, or stops at the first that `problem` cannot repair. It needs:
//   std::optional<Node> Next();             the next node to colour; a pointer will do
//   Set Starts(Node);                       where it may start, given its coloured neighbours
//   Direction Narrow(Node, Set& starts);    applies preferences, and leaves at least one start
//   void Assign(Node, int start);
//   bool Repair(Node);                      deals with a node that has no start
template <typename Problem>
bool ColorAll(Problem& problem) {
  while (const auto node = problem.Next()) {
    auto starts = problem.Starts(*node);
    if (starts.Any()) {
      const Direction direction = problem.Narrow(*node, starts);
      problem.Assign(*node, PickStart(starts, direction));
    } else if (!problem.Repair(*node)) {
      return false;
    }
  }
  return true;
}

}  // namespace spillway::regalloc
