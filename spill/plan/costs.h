// What it costs to evict a gap, given the gaps that are already evicted.
#pragma once

#include <vector>

#include "spill/plan/remat.h"
#include "spill/ranges/pieces.h"

namespace spillway::spill {

// Costs are for one row, in the units of the target's transfer table, weighted by block frequency.
class EvictionCosts {
 public:
  // `remat` is null if nothing is to be rematerialised.
  EvictionCosts(const Program& program, const Values& values, const Remat* remat, const Pieces& pieces,
                const LinkIndex& index);

  // The reloads that evicting the group adds, less those that it makes needless.
  double ReloadCost(PieceId group) const;
  // An estimate: a value is stored once, after its definitions or on the way into the gap, whichever is colder.
  double StoreCost(PieceId group) const;
  double Cost(PieceId group) const;
  // The cost as it was when the group's own value last changed. A group that spans many blocks is asked about in each,
  // and has links in each.
  double RecentCost(PieceId group) const;
  int ChangesTo(CellId cell) const { return changes_[cell]; }
  void NoteChange(CellId cell) { ++changes_[cell]; }
  // Notes that the group is about to be evicted. Other gaps of the same value may then need no store, and the gaps
  // that it will be recomputed from become dearer to evict.
  void NoteEvicted(PieceId group);

  double ReloadCostAt(const Link& link) const;
  // Whether the cell can be recomputed before the step from what is resident now.
  bool CanRepeat(CellId cell, int step) const;

 private:
  // The definitions that reach a gap: the write before it in its block, or else all that leave their blocks.
  struct Version {
    float weight = 0;
    bool stored = false;
  };

  struct Remembered {
    float cost = 0;
    int changes = -1;
  };

  void FindVersions(CellId cell);
  double EntryWeight(PieceId group) const;
  bool NeedsMemory(PieceId group) const;

  const Program& program_;
  const Values& values_;
  const Remat* remat_;
  const Pieces& pieces_;
  const LinkIndex& index_;
  IdVector<PieceId, int> version_of_;
  std::vector<Version> versions_;
  IdVector<PieceId, float> support_;
  IdVector<CellId, int> changes_;
  mutable IdVector<PieceId, Remembered> recent_;  // only for groups of several pieces
};

}  // namespace spillway::spill
