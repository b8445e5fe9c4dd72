#include "spill/plan/costs.h"

#include <algorithm>

#include "spill/problem/tuning.h"

namespace spillway::spill {

EvictionCosts::EvictionCosts(const Program& program, const Values& values, const Remat* remat, const Pieces& pieces,
                             const LinkIndex& index)
    : program_(program),
      values_(values),
      remat_(remat),
      pieces_(pieces),
      index_(index),
      version_of_(pieces.pieces.size()),
      support_(pieces.pieces.size()),
      changes_(values.cells().size()),
      recent_(pieces.pieces.size()) {
  versions_.reserve(2 * static_cast<size_t>(values.cells().size()));
  for (const CellId cell : values.cells()) FindVersions(cell);
}

void EvictionCosts::FindVersions(CellId cell) {
  if (pieces_.of_cell[cell].size() < 2) return;
  const int shared = Count(versions_);
  versions_.emplace_back();
  int current = shared;
  PieceId written;
  for (const PieceId id : pieces_.of_cell[cell]) {
    const Piece& piece = pieces_[id];
    if (piece.on_edge && current != shared) {
      // The last write of the block is one of those that leave it.
      versions_[shared].weight += versions_[current].weight;
      for (const PieceId earlier : IdRange<PieceId>{written, id}) version_of_[earlier] = shared;
      current = shared;
    }
    if (piece.writes) {
      written = id;
      current = Count(versions_);
      versions_.emplace_back().weight = static_cast<float>(program_.WeightAt(StepOfTick(piece.ticks.begin)));
    }
    version_of_[id] = current;
    if (!piece.out.valid() && !piece.tied) current = shared;
  }
}

bool EvictionCosts::CanRepeat(CellId cell, int step) const {
  return remat_ != nullptr && remat_->CanRepeat(pieces_, cell, step);
}

double EvictionCosts::ReloadCostAt(const Link& link) const {
  const CellId cell = pieces_[link.to].cell;
  const double load = values_.BankOf(cell).load_cost * program_.WeightAt(link.step);
  return CanRepeat(cell, link.step) ? load * kTuning.repeat_cost : load;
}

double EvictionCosts::ReloadCost(PieceId group) const {
  double cost = 0;
  for (const LinkId id : index_.out[group]) {
    if (pieces_[pieces_.links[id].to].resident()) cost += ReloadCostAt(pieces_.links[id]);
  }
  for (const LinkId id : index_.in[group]) {
    if (!pieces_[pieces_.links[id].from].resident()) cost -= ReloadCostAt(pieces_.links[id]);
  }
  return cost;
}

double EvictionCosts::EntryWeight(PieceId group) const {
  double weight = 0;
  for (const LinkId id : index_.in[group]) {
    if (pieces_[pieces_.links[id].from].resident()) weight += program_.WeightAt(pieces_.links[id].step);
  }
  return weight;
}

bool EvictionCosts::NeedsMemory(PieceId group) const {
  const CellId cell = pieces_[group].cell;
  if (remat_ == nullptr || !remat_->DefinitionOf(cell).valid()) return true;
  return index_.out.AnyOf(group, [&](LinkId id) { return !CanRepeat(cell, pieces_.links[id].step); });
}

double EvictionCosts::StoreCost(PieceId group) const {
  const Version& version = versions_[version_of_[group]];
  if (version.stored || !NeedsMemory(group)) return 0;
  // A store that is already made on the way out of the gap only moves.
  double moved = 0;
  for (const LinkId id : index_.out[group]) {
    if (!pieces_[pieces_.links[id].to].resident()) moved += program_.WeightAt(pieces_.links[id].step);
  }
  return values_.BankOf(pieces_[group].cell).store_cost *
         std::min<double>(version.weight, std::max(0.0, EntryWeight(group) - moved));
}

double EvictionCosts::Cost(PieceId group) const {
  const double cost = ReloadCost(group) + StoreCost(group) + support_[group];
  if (pieces_[group].next.valid()) recent_[group] = {static_cast<float>(cost), changes_[pieces_[group].cell]};
  return cost;
}

double EvictionCosts::RecentCost(PieceId group) const {
  const bool is_known = pieces_[group].next.valid() && recent_[group].changes == changes_[pieces_[group].cell];
  return is_known ? recent_[group].cost : Cost(group);
}

void EvictionCosts::NoteEvicted(PieceId group) {
  const CellId cell = pieces_[group].cell;
  for (const LinkId id : index_.out[group]) {
    const Link& link = pieces_.links[id];
    if (!pieces_[link.to].is_use || !CanRepeat(cell, link.step)) continue;
    for (const AccessId read : remat_->SourcesOf(cell)) {
      const Piece& source = pieces_[remat_->ResidentSource(pieces_, read, link.step)];
      const double lost = values_.BankOf(cell).load_cost * program_.WeightAt(link.step) * values_.cell(cell).rows;
      support_[source.group] += static_cast<float>(lost / values_.cell(source.cell).rows);
    }
  }
  Version& version = versions_[version_of_[group]];
  if (!version.stored && NeedsMemory(group)) version.stored = version.weight <= EntryWeight(group);
}

}  // namespace spillway::spill
