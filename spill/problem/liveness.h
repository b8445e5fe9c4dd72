// Where each cell must be kept, for the thread as a whole.
//
// A cell is *live* where some active channel will read it, which is ordinary backward dataflow over the logical
// edges, byte by byte. It is *parked* while channels wait at a block into which it is live. It *occupies* its
// storage where it is live or parked and some write may have reached it over the physical edges.
//
// A variable that follows the thread is live over the physical edges too.
//
// Everything downstream works on occupancy. That is what makes spill code for all channels safe anywhere: an occupied
// row is one piece of storage that the thread carries along the path it really takes, and a masked write to an occupied
// row is simply a partial write.
//
// Cells are solved one at a time, over the blocks that they reach. A section that does not name the cell is crossed
// in one step, so the work follows the accesses and the branches round them, and is not cells times blocks.
#pragma once

#include <span>
#include <vector>

#include "spill/problem/cells.h"
#include "visa/flow/call_reach.h"

namespace spillway::spill {

struct CellLife {
  int first_segment = 0;
  int segment_count = 0;
  // For a cell that is ever parked without being live: its segments without those parts. Otherwise 0 of them.
  int first_live_segment = 0;
  int live_segment_count = 0;
  int first_routine = 0;  // the subroutines that name it
  int routine_count = 0;
  // If every access is masked and gives each byte to the same channel: that map.
  Lanes lanes;
};

struct Liveness {
  IdVector<CellId, CellLife> cells;
  std::vector<Segment> segments;
  std::vector<int> routines;  // by their ranks, sorted for each cell
  visa::CallReach reach;

  // Sorted and disjoint. None crosses from one routine into the next.
  std::span<const Segment> SegmentsOf(CellId cell) const {
    return {segments.data() + cells[cell].first_segment, static_cast<size_t>(cells[cell].segment_count)};
  }
  std::span<const Segment> LiveSegmentsOf(CellId cell) const;
  bool Occupies(CellId cell, int tick) const;
  bool IsLive(CellId cell, int tick) const;
  // Whether the subroutine, or one that it calls, names the cell. If not, the cell has no segments in it, even
  // though it may have to survive a call.
  bool IsUsedBy(CellId cell, RoutineId subroutine) const;
};

// For the cells that `liveness` does not have yet.
void FindLiveness(const Program& program, const CellTable& table, Liveness& liveness);

}  // namespace spillway::spill
