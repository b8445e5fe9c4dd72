// Each value's occupancy, cut into the pieces that can be placed, or sent to memory, one by one.
//
// A *use* covers one instruction that names the value, and must be in a register. A *gap* covers the time between
// uses, and need not. A *link* joins two pieces at a point where code can be inserted. All spill code follows from
// the pieces alone: a link out of memory is a fill, a link between different registers is a move, and a value must
// be stored on its way into memory. So any set of gaps can be evicted, in any order, and the result is right.
//
// Code cannot go on an edge, since the hardware decides at run time which edge the thread takes. So a gap that
// leaves a block takes in the ends of all blocks that physical edges connect it with, and any block between that
// does not name the value. It is then a group of pieces, which share their fate.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "spill/ranges/values.h"
#include "spillway/answer.h"
#include "visa/support/chains.h"
#include "visa/support/disjoint_sets.h"
#include "visa/support/lists.h"

namespace spillway::spill {

using PieceId = Id<struct PieceTag>;
using LinkId = Id<struct LinkTag>;

using EvictionCause = host::Cause;

struct Piece {
  static constexpr int16_t kUnplaced = -1;

  CellId cell;
  Segment ticks;
  PieceId group;            // the first piece of its group
  PieceId next;             // in its group
  LinkId out;               // to the piece that follows it in the same block
  int16_t reg = kUnplaced;  // of the cell's first row
  EvictionCause evicted = EvictionCause::kNotEvicted;
  bool is_use : 1 = false;
  bool writes : 1 = false;
  bool pinned : 1 = false;   // it cannot be evicted
  bool on_edge : 1 = false;  // it covers a head or a tail, so it cannot be cut further
  bool tied : 1 = false;     // it has a tied link
  // A use that gives its register up to the result of the instruction, although its value lives on in memory.
  bool ends_early : 1 = false;
  bool anchored : 1 = false;  // it was placed before colouring, and stays there

  bool resident() const { return evicted == EvictionCause::kNotEvicted; }
  bool is_one_step() const { return StepOfTick(ticks.begin) == StepOfTick(ticks.end - 1); }
  bool evictable() const { return resident() && !is_use && !pinned; }
};

struct Link {
  PieceId from;
  PieceId to;
  int step = 0;  // code goes before this step
  // There is no room for code, because `from` is used by a branch. If both ends are resident they share a register.
  bool tied = false;
  // The value goes through memory although both ends are resident.
  bool via_memory = false;
};

struct Pieces {
  IdVector<PieceId, Piece> pieces;
  IdVector<LinkId, Link> links;
  // Pieces of one variable that must keep their relative position, because an operand or an address spans them.
  std::vector<std::pair<PieceId, PieceId>> ties;
  // The piece that holds the first row of each access.
  IdVector<AccessId, PieceId> piece_of;
  // In tick order. Pieces that Split adds are not listed.
  IdVector<CellId, IdRange<PieceId>> of_cell;
  // A use may cover several instructions, and so tie the operands of all of them together.
  bool has_joined_uses = false;

  Piece& operator[](PieceId id) { return pieces[id]; }
  const Piece& operator[](PieceId id) const { return pieces[id]; }

  template <typename Visit>
  void ForEachInGroup(PieceId member, Visit visit) const {
    for (PieceId id = pieces[member].group; id.valid(); id = pieces[id].next) visit(id);
  }
  void SetEvicted(PieceId member, EvictionCause cause);
  // Cuts a gap inside a block before the step, and returns its second part.
  PieceId Split(PieceId gap, int step);
  // The piece of the cell that covers the tick, if any.
  PieceId Covering(CellId cell, int tick) const;
  // Whether the value is fetched from memory, or computed again, at the link.
  bool Reloads(const Link& link) const {
    return pieces[link.to].resident() && (link.via_memory || !pieces[link.from].resident());
  }
  bool Moves(const Link& link) const {
    return pieces[link.to].resident() && !Reloads(link) && pieces[link.from].reg != pieces[link.to].reg;
  }
};

// The links into and out of each group, keyed by its first piece.
struct LinkIndex {
  Chains<PieceId, LinkId> in;
  Chains<PieceId, LinkId> out;

  void Build(const Pieces& pieces);
};

// Unites the pieces that can never be apart: those of a group, and those that an operand or a branch ties.
void UniteInseparable(const Pieces& pieces, DisjointSets& sets, bool with_evictable = true);

// One group of uses for each value, with a piece for each segment: enough for a kernel that needs no spill code.
void MakeWholePieces(const Values& values, Pieces& pieces);

struct CutOptions {
  bool may_spill = true;
  // Uses in one block that are at most this many steps apart become one piece. That leaves far fewer pieces to plan
  // and colour, but they may not fit where finer ones would.
  int joined_steps = 0;
};

void MakePieces(const Program& program, const Values& values, const CutOptions& options, Pieces& pieces);

}  // namespace spillway::spill
