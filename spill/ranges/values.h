// One register file's cells and their occupancy, with the sharing that is decided before any register is chosen.
//
// Small variables are packed into rows, and cells that never need the same channel's bytes at once are laid over
// each other. Either way the result is a new, *shared* cell, with the old ones as its *guests*. From here on it is one
// value: it is coloured, spilled and filled as a whole, and a write to a guest is a partial write to it.
#pragma once

#include <span>
#include <vector>

#include "spill/problem/cells.h"
#include "spill/problem/liveness.h"

namespace spillway::spill {

struct Guest {
  CellId cell;
  int16_t byte_offset = 0;
  bool shares_lanes = false;  // another guest has the same bytes for other channels
};

class Values {
 public:
  // Gives all variables cells.
  void Analyze(const Program& program, const RowSpace& space);
  // The same for those that `shorts()` leaves. The second form is for after more of them have been made long.
  void AnalyzeLong(const Program& program, const RowSpace& space);
  void AnalyzeMore(const Program& program);
  // Undoes every Share.
  void Unshare();
  // Lets a pinned variable leave its register. It must not be a guest.
  void Unpin(RootId root) { table_.roots[root].pinned = false; }
  // A guest may be a cell from ShareValue.
  void Share(std::span<const Guest> guests);
  // For cells that hold one value, with the same lanes. The result has those lanes, and knows where it is live.
  void ShareValue(std::span<const Guest> guests);

  // Of a copy within one shared cell, by its write.
  void MarkIdle(AccessId write);

  Shorts& shorts() { return shorts_; }
  const Shorts& shorts() const { return shorts_; }
  const CellTable& table() const { return table_; }
  const Liveness& liveness() const { return liveness_; }
  const RowSpace& space() const { return table_.space; }
  const Cell& cell(CellId id) const { return table_.cells[id]; }
  const Root& RootOf(CellId id) const { return table_.roots[cell(id).root]; }
  const visa::BankFacts& BankOf(CellId id) const { return target_->FactsOf(RootOf(id).bank); }
  const Access& access(AccessId id) const { return table_.accesses[id]; }

  IdRange<CellId> cells() const { return table_.cells.ids(); }
  // The cells that come from variables. Shared ones follow them.
  IdRange<CellId> original_cells() const { return {CellId(0), CellId(original_.cells)}; }
  bool IsShared(CellId id) const { return id.index() >= original_.cells; }
  bool IsGuest(CellId id) const { return shared_[id].cell != id; }
  // The cell itself if it is no guest.
  CellId SharedCellOf(CellId id) const { return shared_[id].cell; }
  int OffsetInShared(CellId id) const { return shared_[id].byte_offset; }
  bool SharesLanes(CellId id) const { return shared_[id].shares_lanes; }
  // From the first tick that the cell occupies to the last. It must occupy some.
  Segment HullOf(CellId id) const {
    return {liveness_.SegmentsOf(id).front().begin, liveness_.SegmentsOf(id).back().end};
  }

 private:
  struct Sizes {
    int roots = 0;
    int cells = 0;
    int listed_accesses = 0;
    int segments = 0;
  };

  void Extend(const Program& program, const RowSpace& space, int kept_roots);
  void MergeAccesses(std::span<const Guest> guests, Cell& shared);
  // Returns how many it has added to the list.
  int MergeSegments(std::span<const Guest> guests, bool live);

  const visa::Target* target_ = nullptr;
  Shorts shorts_;
  CellTable table_;
  Liveness liveness_;
  IdVector<CellId, Guest> shared_;
  IdVector<CellId, CellId> next_member_;  // from a cell of ShareValue through its guests
  std::vector<AccessId> idle_;
  Sizes original_;
};

}  // namespace spillway::spill
