// The variables of one register file, cut into cells, and every access to them.
//
// A cell is a run of a variable's rows that every operand treats alike: it touches all of them, with the same
// bytes in each, or none. Cells are the unit of liveness and of spilling, so the rows of a large variable that are
// not yet written, or already dead, cost nothing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "visa/analysis/call_shapes.h"
#include "visa/analysis/flow_graph.h"
#include "visa/analysis/points_to.h"
#include "visa/analysis/steps.h"
#include "visa/ir/footprint.h"
#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::visa {

using RootId = Id<struct RootTag>;
using CellId = Id<struct CellTag>;
using AccessId = Id<struct AccessTag>;

// A register file as rows: GRFs, flag registers or their halves, or address words.
struct RowSpace {
  File file = File::kGrf;
  int row_bytes = 0;
  int rows = 0;
  // The other rows are withheld: operands may name them, but nothing is allocated there.
  RegisterSet tracked;

  static RowSpace Of(const Kernel& kernel, File file);
  int row_units() const { return row_bytes * (file == File::kFlag ? 8 : 1); }
};

// A variable that is allocated. One root with no variable stands for the file itself: its row r is whatever is
// pre-assigned to register r.
struct Root {
  VarId variable;
  int rows = 0;
  int align_bytes = 1;
  int first_row = 0;    // in CellTable::cell_of_row
  bool pinned = false;  // it stays in one place for its whole life
  bool homed = false;   // it has accesses with Placement::kHome
  // It is a flag or an address, and some instruction writes a part of it with NoMask. That holds for all its rows.
  bool written_unmasked = false;
  bool whole_rows = false;  // a message overwrites the rest of its last row
};

enum class Effect : uint8_t { kRead, kWrite, kMayWrite, kKill };

enum class Placement : uint8_t {
  kFree,
  kHome,   // wherever all other such accesses to the variable are: it is indirect, an input or an output
  kFixed,  // in the pre-assigned register
};

// Consecutive rows that one operand touches in the same way.
struct Access {
  uint64_t mask = 0;  // the units of each row
  int step = 0;
  RootId root;
  CellId cell;    // of the first row
  int lanes = 0;  // Footprint::LanesAt of the first row
  int16_t row = 0;
  int16_t rows = 0;
  uint8_t period_rows = 0;  // after which `lanes` repeats; 0 for never
  Effect effect = Effect::kRead;
  Placement placement : 2 = Placement::kFree;
  Port port : 3 = Port::kDst;
  bool direct : 1 = false;     // the operand at `port` names these rows
  bool indirect : 1 = false;   // the operand at `port` may reach these rows
  bool continues : 1 = false;  // it belongs to the same operand as the access before it
  bool unmasked : 1 = false;   // a write for every channel
  bool wide : 1 = false;       // the operand spans more bytes than a row has

  bool writes() const { return effect == Effect::kWrite || effect == Effect::kMayWrite; }
};

struct Cell {
  RootId root;
  int row = 0;
  int rows = 0;
  int first_access = 0;  // in CellTable::accesses_by_cell
  int access_count = 0;
};

struct CellTable {
  RowSpace space;
  IdVector<RootId, Root> roots;
  IdVector<VarId, RootId> root_of;
  IdVector<CellId, Cell> cells;  // those of one root are consecutive
  std::vector<CellId> cell_of_row;
  IdVector<AccessId, Access> accesses;  // those of one step are consecutive
  std::vector<AccessId> accesses_by_cell;

  // In step order.
  std::span<const AccessId> AccessesOf(CellId cell) const {
    return {accesses_by_cell.data() + cells[cell].first_access, static_cast<size_t>(cells[cell].access_count)};
  }
  CellId CellAt(RootId root, int row) const { return cell_of_row[roots[root].first_row + row]; }
  // How the access maps channels to the cell, in the terms of Footprint::LanesAt.
  int LanesOf(const Access& access, const Cell& cell) const {
    int rows_in = cell.row - access.row;
    if (access.period_rows != 0) {
      rows_in %= access.period_rows;
      if (rows_in + cell.rows > access.period_rows) return kNoLanes;
    }
    return access.lanes == kNoLanes ? kNoLanes : access.lanes + (rows_in * space.row_units() << 8);
  }
  // Whether the cell is all that the operand of the access touches.
  bool IsWholeOperand(AccessId id, const Cell& cell) const;
};

// The analyses that finding accesses needs.
struct AccessContext {
  const Kernel& kernel;
  // The kernel that `points_to` describes. If it is another one, the origins of `kernel` lead into it.
  const Kernel& input;
  const FlowGraph& graph;
  const Steps& steps;
  const PointsTo* points_to;  // may be null for the flag and address files
  const CallShapes* calls;    // null without stack calls
  // Inserted code runs in blocks that no channel enters, where the input's own NoMask instructions do not.
  bool runs_unguarded = false;
};

void FindCells(const AccessContext& context, const RowSpace& space, CellTable& table);

}  // namespace spillway::visa
