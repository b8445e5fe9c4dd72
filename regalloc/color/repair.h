// What happens when pressure fits but a node finds no register: fragmentation.
//
// Nothing is started again. The node is cut where its register has to change, which costs a move. A part that fits
// nowhere pushes other gaps out of the cheapest register, and those get the same chance to move elsewhere. Only
// what is still left goes to memory. A pushed gap never pushes another, and a use never goes to memory, so this ends.
#pragma once

#include <span>
#include <vector>

#include "regalloc/color/operands.h"
#include "regalloc/color/preferences.h"
#include "spill/plan/costs.h"
#include "visa/support/disjoint_sets.h"

namespace spillway::regalloc {

class Repairer {
 public:
  Repairer(Board& board, Preferences& preferences, spill::EvictionCosts& costs);

  // False if an instruction's operands cannot be placed at all.
  bool Repair(const Node& node);
  // One of those operands.
  PieceId failed_piece() const { return failed_piece_; }

 private:
  struct Victim {
    PieceId piece;
    int old_reg;
  };
  struct Push {
    int start = -1;
    double cost = 0;
  };

  void PlaceAt(const Node& node, RegisterSet starts, int wanted);
  bool PlaceAlone(Atom atom);
  bool PlaceOperand(const Atom& atom);
  bool PlaceInParts(PieceId gap, int wanted_reg);
  bool MakeRoom(const Node& node, double limit);
  Push CheapestPush(const Node& node) const;
  bool RedoInstruction(const Atom& atom);
  void TakeUp(PieceId gap);
  void Evict(PieceId gap);
  void Rehouse();
  double CostOf(PieceId gap) const;
  template <typename Visit>
  void ForEachPlacedIn(spill::Segment ticks, Visit visit) const;

  Board& board_;
  Preferences& preferences_;
  spill::EvictionCosts& costs_;
  spill::Pieces& pieces_;
  int original_count_;
  DisjointSets atoms_;
  OperandPacker packer_;
  Lists<int, PieceId> by_time_;          // the pieces that overlap each run of ticks
  std::vector<PieceId> origin_of_part_;  // for the pieces that cutting adds
  std::vector<Victim> victims_;
  PieceId failed_piece_;
};

}  // namespace spillway::regalloc
