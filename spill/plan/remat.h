// Which values can be computed again instead of being stored and filled.
//
// A value qualifies if one repeatable instruction defines all of it, from values that cannot have
// changed since. The instruction is repeated for all channels. Channels that were off at the definition then get a
// value where they had none, which nothing can observe.
#pragma once

#include "spill/ranges/pieces.h"

namespace spillway::spill {

class Remat {
 public:
  Remat(const Program& program, const Values& values);

  // The write of the cell's one definition, if that can be repeated.
  AccessId DefinitionOf(CellId cell) const {
    return cell.index() < definitions_.size() ? definitions_[cell] : AccessId();
  }
  // The reads of the definition, which come just before its write.
  IdRange<AccessId> SourcesOf(CellId cell) const;
  // Whether the sources are alive and unchanged before the step. They need not be in registers.
  bool IsPossibleAt(CellId cell, int step) const { return DefinitionOf(cell).valid() && HasSourcesAt(cell, step); }
  // The piece that holds one of those sources before the step, if it is resident.
  PieceId ResidentSource(const Pieces& pieces, AccessId read, int step) const;
  // Whether it is possible, and every source is resident.
  bool CanRepeat(const Pieces& pieces, CellId cell, int step) const;

 private:
  bool MayRunEmpty(const visa::FlowBlock& block) const;
  AccessId FindDefinition(CellId cell) const;
  bool HasSourcesAt(CellId cell, int step) const;
  bool IsUnchanged(CellId source, int defined, int step, CellId cell) const;

  const Program& program_;
  const Values& values_;
  IdVector<CellId, AccessId> definitions_;
  // The step of the last write, if every write runs at most once. Otherwise past the end.
  IdVector<CellId, int> settled_after_;
};

}  // namespace spillway::spill
