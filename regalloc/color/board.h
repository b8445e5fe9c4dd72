// The state of a file's colouring: which piece is in which register, and where others can still go.
#pragma once

#include <span>
#include <vector>

#include "regalloc/color/constraints.h"
#include "regalloc/color/core.h"
#include "spill/problem/tuning.h"
#include "spill/ranges/occupancy.h"
#include "spill/ranges/pressure.h"

namespace spillway::regalloc {

using spill::kTuning;

// The rows of one file that allocation may use.
struct Registers {
  RegisterSet pool;
  RegisterSet kept_by_calls;  // those that survive a stack call
  // Using one of these makes a function save and restore it.
  RegisterSet cost_a_save;
  RegisterSet spare = {};  // for the host's spill code. Not even an operand with a range may be there

  spill::Capacity capacity() const { return {pool.Count(), (pool & kept_by_calls).Count()}; }
};

// Pieces of one variable that are coloured as one. Row r of the variable goes to register start + r - first_row.
struct Node {
  std::span<const PieceId> pieces;
  int first_row = 0;
  int rows = 0;
  ConstraintKinds kinds = 0;  // of all its pieces
  spill::Segment hull;        // from their first tick to their last

  bool Has(Constraint::Kind kind) const { return (kinds & BitOf(kind)) != 0; }
};

struct BoardInput {
  spill::Program program;
  const spill::Values& values;
  const spill::CallSites& calls;
  Registers registers;
  const Constraints& constraints;
};

class Board {
 public:
  using Allotments = IdVector<spill::RoutineId, RegisterSet>;
  // Placing leaves traces even once the piece is gone. Restore wipes out those since a checkpoint.
  struct Checkpoint {
    size_t changes = 0;
    RegisterSet written_by_subroutines;
    RegisterSet paid_for;
  };

  // Sets registers aside for each subroutine, as many as its peak pressure.
  Board(const BoardInput& input, const spill::Pressure& pressure, spill::Pieces& pieces, spill::Occupancy& occupancy);

  Node NodeOf(std::span<const PieceId> pieces) const;
  int RowsOf(PieceId piece) const { return in_.values.cell(pieces_[piece].cell).rows; }
  int OffsetIn(const Node& node, PieceId piece) const {
    return in_.values.cell(pieces_[piece].cell).row - node.first_row;
  }
  bool IsPlaced(const Node& node) const { return pieces_[node.pieces.front()].reg >= 0; }
  // Of a node that is placed.
  int StartOf(const Node& node) const { return pieces_[node.pieces.front()].reg - OffsetIn(node, node.pieces.front()); }
  std::span<const Constraint> ConstraintsOf(PieceId piece) const {
    return piece.index() < constrained_ ? in_.constraints.of_piece[piece] : std::span<const Constraint>();
  }

  // Where the node may start, given everything that is placed.
  RegisterSet Starts(const Node& node) const { return Starts(node, true); }
  // Those of them that make no function save another register, and no subroutine overwrite one.
  RegisterSet CheapStarts(const Node& node) const {
    return has_costs() ? Starts(node) & CheapFor(node.pieces.back()).RunStarts(node.rows) : Starts(node);
  }
  // The same if every other piece made way, though operands of the same instruction still have their say.
  RegisterSet LegalStarts(const Node& node) const { return Starts(node, false); }

  void Place(const Node& node, int start);
  void Unplace(PieceId piece);
  // Takes a node, or many, off the board.
  void Lift(const Node& node);
  void LiftAll(std::span<const Node* const> nodes);

  // The pieces, which are placed, stay where they are. A node that has one of them has at most one start.
  void Anchor(std::span<const PieceId> pieces);
  // Lets renaming move them again.
  void ReleaseAnchors();
  // Takes rows for the edits before a step.
  void Borrow(int step, int first, int rows);

  Checkpoint MakeCheckpoint();
  void DropCheckpoints();
  void Restore(const Checkpoint& checkpoint);
  // The subroutines that have had to leave more registers alone since then.
  std::vector<spill::RoutineId> NarrowedSince(const Checkpoint& checkpoint) const;
  // What is set aside for subroutines binds only what could be evicted instead.
  Allotments TakeAllotments() { return std::exchange(allotments_, {}); }
  void GiveAllotments(Allotments allotments) { allotments_ = std::move(allotments); }
  RegisterSet ClaimedBy(spill::RoutineId routine) const {
    return allotments_.empty() ? written_by_[routine] : written_by_[routine] | allotments_[routine];
  }

  // The registers that a cell cannot have in these ticks, because of other pieces and of calls.
  RegisterSet Barred(spill::CellId cell, spill::Segment ticks) const {
    return occupancy_.TakenIn(ticks) | BarredByCalls(cell, ticks);
  }
  // Those of the pool that hold nothing in these ticks, not even for a caller.
  RegisterSet FreeIn(spill::Segment ticks) const;

  // Once all pieces are placed: those that anything else in the block may take where they are free.
  RegisterSet UsableIn(spill::BlockId block) const;

  // The registers that cost the piece nothing extra: no callee-save, and no growth of a subroutine's allotment.
  RegisterSet CheapFor(PieceId piece) const;
  // The code that saves and restores has a use for a register that nothing else touches. If there is one, this makes it
  // dear.
  void LeaveOneUntouched();

  // The registers that some call of the kernel's own code may overwrite.
  RegisterSet OverwrittenByCalls() const;

  // Those that would make a function save one more.
  RegisterSet dear() const { return in_.registers.cost_a_save & ~paid_for_; }
  bool pays_for_saves() const { return pays_for_saves_; }
  // If not, every register is cheap.
  bool has_costs() const { return pays_for_saves_ || !in_.calls.all().empty(); }
  const BoardInput& input() const { return in_; }
  spill::Pieces& pieces() const { return pieces_; }
  const spill::Occupancy& occupancy() const { return occupancy_; }

 private:
  struct Change {
    IdVector<spill::RoutineId, RegisterSet>* sets;
    spill::RoutineId routine;
    RegisterSet before;
  };

  struct Borrowed {
    spill::Segment ticks;
    int first;
    int rows;
  };

  RegisterSet Starts(const Node& node, bool respect_others) const;
  template <typename Set>
  Set StartsIn(const Node& node, bool respect_others) const;
  template <typename Set>
  Set AlignedStarts(const Node& node) const;
  // Applies the node's constraints, and returns the rows that it may use.
  template <typename Set>
  Set ApplyConstraints(const Node& node, Set& starts) const;
  RegisterSet BarredByCalls(spill::CellId cell, spill::Segment ticks) const;
  void NoteFixedPlaces();
  void NoteWritten(spill::RoutineId routine, const RegisterSet& rows);
  void NoteForCalls(spill::CellId cell, spill::Segment ticks, const RegisterSet& rows);
  // Adds rows to the set of a routine, and to those of all the routines that `next` leads to.
  void Spread(IdVector<spill::RoutineId, RegisterSet>& sets, spill::RoutineId routine, const RegisterSet& rows,
              std::vector<spill::RoutineId> visa::Routine::*next);

  // Calls `visit(cell, ticks)` for the node's pieces, joining those that adjoin, and leaving out anchors.
  template <typename Visit>
  void ForEachRun(const Node& node, Visit visit) const;

  BoardInput in_;
  spill::Pieces& pieces_;
  spill::Occupancy& occupancy_;
  int constrained_;  // pieces that are cut later have no constraints
  bool has_subroutines_;
  bool pays_for_saves_;
  bool has_anchors_ = false;
  // A value that is kept across a call has no ticks inside the subroutine, so these two sets keep them apart: what
  // each subroutine or its callees may write, and what has to survive it.
  IdVector<spill::RoutineId, RegisterSet> written_by_;
  IdVector<spill::RoutineId, RegisterSet> kept_across_;
  std::vector<Change> changes_;  // to those two, while there are checkpoints
  bool has_checkpoints_ = false;
  RegisterSet written_by_subroutines_;
  RegisterSet paid_for_;
  Allotments allotments_;  // set aside for each subroutine and its callees
  RegisterSet untouched_;
  std::vector<Borrowed> borrowed_;
};

}  // namespace spillway::regalloc
