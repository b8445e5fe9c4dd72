// One register file's cells and their occupancy, with the sharing that is decided before any register is chosen.
//
// Small variables are packed into rows, and cells that never need the same channel's bytes at once are laid over
// each other. Either way the result is a new cell that hosts the old ones. From here on it is one value: it is
// coloured, spilled and filled as a whole, and a write to a guest is a partial write to it.
#pragma once

#include <span>
#include <vector>

#include "visa/analysis/cells.h"
#include "visa/analysis/liveness.h"
#include "visa/analysis/loops.h"

namespace spillway::spill {

using visa::AccessId;
using visa::BlockId;
using visa::CellId;
using visa::InstId;
using visa::RootId;
using visa::RoutineId;
using visa::Segment;
using visa::VarId;

// A kernel with the analyses that do not depend on the register file.
struct Program {
  const visa::Kernel& kernel;
  const visa::FlowGraph& graph;
  const visa::LoopForest& loops;
  const visa::Steps& steps;

  const visa::Instruction& InstAt(int step) const { return kernel.instructions[steps.InstAt(step)]; }
  BlockId BlockAtSlot(int slot) const { return steps.BlockAt(visa::StepOfSlot(slot)); }
  RoutineId RoutineAtSlot(int slot) const { return graph[BlockAtSlot(slot)].routine; }
  double WeightAt(int step) const { return loops.WeightOf(steps.BlockAt(step)); }
};

struct Guest {
  CellId cell;
  int16_t byte_offset = 0;
  bool shares_lanes = false;  // another guest has the same bytes for other channels
};

class Values {
 public:
  void Analyze(const visa::AccessContext& context, const visa::RowSpace& space);
  // Undoes every Share.
  void Unshare();
  // Takes a row that no operand names out of the tracked ones.
  void Withhold(int row) { table_.space.tracked.Reset(row); }
  // Lets a NoSpill variable leave its register. It must not be a guest.
  void Unpin(RootId root) { table_.roots[root].pinned = false; }
  void Share(std::span<const Guest> guests);

  const visa::CellTable& table() const { return table_; }
  const visa::Liveness& liveness() const { return liveness_; }
  const visa::RowSpace& space() const { return table_.space; }
  const visa::Cell& cell(CellId id) const { return table_.cells[id]; }
  const visa::Root& RootOf(CellId id) const { return table_.roots[cell(id).root]; }
  const visa::Access& access(AccessId id) const { return table_.accesses[id]; }

  IdRange<CellId> cells() const { return table_.cells.ids(); }
  // The cells that come from variables. Hosts follow them.
  IdRange<CellId> original_cells() const { return {CellId(0), CellId(original_.cells)}; }
  bool IsHost(CellId id) const { return id.index() >= original_.cells; }
  bool IsGuest(CellId id) const { return hosts_[id].cell != id; }
  // The cell itself if it is no guest.
  CellId HostOf(CellId id) const { return hosts_[id].cell; }
  int OffsetInHost(CellId id) const { return hosts_[id].byte_offset; }
  bool SharesLanes(CellId id) const { return hosts_[id].shares_lanes; }
  // From the first slot that the cell occupies to the last. It must occupy some.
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

  void MergeAccesses(std::span<const Guest> guests, visa::Cell& host);
  visa::CellLife MergeSegments(std::span<const Guest> guests);

  visa::CellTable table_;
  visa::Liveness liveness_;
  IdVector<CellId, Guest> hosts_;
  Sizes original_;
};

}  // namespace spillway::spill
