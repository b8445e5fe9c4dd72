// Finds registers for all the operands of one instruction at once, and finds them if there are any.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "regalloc/color/board.h"
#include "visa/support/disjoint_sets.h"

namespace spillway::regalloc {

using Atom = std::vector<PieceId>;  // inseparable pieces

// Sorts the pieces into their sets, in the order of their first ticks.
std::vector<Atom> SortIntoAtoms(const spill::Pieces& pieces, std::span<const PieceId> members, DisjointSets& sets);

class OperandPacker {
 public:
  explicit OperandPacker(Board& board);

  // The atoms that are left if every gap is evicted that can be.
  std::vector<Atom> AtomsOf(std::span<const PieceId> members) { return SortIntoAtoms(pieces_, members, sets_); }

  PieceId FirstOfAtom(PieceId member) { return PieceId(sets_.Find(member.index())); }

  // Places all of them, or none.
  bool Pack(std::span<const Atom> operands);

  // Whether the use is a source that lives on, and could do so in memory while the result takes its register.
  bool MayEndEarly(PieceId use) const;
  // The use must be unplaced, or end in its read tick already.
  void EndEarly(PieceId use, absl::FunctionRef<void(PieceId)> evict);
  // The links out of a use.
  std::vector<spill::LinkId> OnwardFrom(PieceId use) const;

 private:
  bool HasRowsFor(std::span<const Node> nodes) const;
  bool Search(std::span<Node> nodes);

  Board& board_;
  spill::Pieces& pieces_;
  DisjointSets sets_;
  std::vector<std::pair<PieceId, spill::LinkId>> tied_links_;  // sorted
  int tries_left_ = 0;
};

}  // namespace spillway::regalloc
