// The long variables of one register file, cut into cells, and every access to them.
//
// A *cell* is a run of a variable's rows that every operand treats alike: it touches all of them, with the same
// bytes in each, or none. Cells are the unit of liveness and of spilling, so the rows of a large variable that are
// not yet written, or already dead, cost nothing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spill/problem/shorts.h"

namespace spillway::spill {

using RootId = Id<struct RootTag>;
using CellId = Id<struct CellTag>;
using AccessId = Id<struct AccessTag>;

// It stands for the file itself: its row r is whatever the fixed variables have in register r.
inline constexpr RootId kFileRoot{0};

// What is allocated as one: a variable, the file's own root, or rows that variables share.
struct Root {
  VarId variable;  // invalid for the last two
  visa::ClassBankId bank;
  int rows = 0;
  int size_bytes = 0;
  int align_bytes = 1;
  int first_row = 0;    // in CellTable::cell_of_row
  bool pinned = false;  // it stays in one place for its whole life
  bool homed = false;   // it has accesses with Placement::kHome
  // Its rows are a few bytes each, and some instruction writes a part of it for all channels. That holds for all rows.
  bool written_unmasked = false;
  bool owns_rows = false;  // a call writes it, or an operand demands particular registers, so it shares none
  bool follows_thread = false;
  bool partly_homed = false;  // an access with Placement::kHome leaves out some of its rows
};

enum class Placement : uint8_t {
  kFree,
  kHome,   // wherever all other such accesses to the variable are: it is indirect or implied, or an input
  kFixed,  // in the fixed register
};

// Which channel owns which unit of a row. Two rows with equal values give each unit to the same channel.
struct Lanes {
  int16_t pitch = 0;  // 0 if the units have no owners
  int16_t shift = 0;  // how far the row starts from the first unit of channel 0

  bool known() const { return pitch != 0; }
  friend constexpr auto operator<=>(Lanes, Lanes) = default;
};

// Consecutive rows that one operand touches in the same way.
struct Access {
  uint64_t mask = 0;  // the units of each row
  int step = 0;
  OperandId operand;  // invalid for the arrival of an input
  RootId root;
  CellId cell;  // of the first row
  Lanes lanes;  // of the first row
  int16_t row = 0;
  int16_t rows = 0;
  uint8_t period_rows = 0;  // after which `lanes` repeats; 0 for never
  Effect effect = Effect::kRead;
  Placement placement = Placement::kFree;
  bool direct = false;     // the operand names these rows
  bool indirect = false;   // the operand may reach these rows
  bool continues = false;  // it belongs to the same operand as the access before it
  bool unmasked = false;   // it is for every channel
  bool idle = false;       // its copy has both sides in one cell, wherever that is

  bool needs_register() const { return effect != Effect::kKill && !idle; }
  bool writes() const { return Writes(effect); }
};

struct Cell {
  RootId root;
  int row = 0;
  int rows = 0;
  int first_access = 0;  // in CellTable::accesses_by_cell
  int access_count = 0;
};

// What the rules for overlap of one instruction come to.
struct StepRules {
  bool any : 1 = false;
  bool writes_early : 1 = false;  // no result can reuse the registers of any source
  // A result cannot have the very bytes of a source, though both give them to the same channels.
  bool parts_lanes : 1 = false;
};

struct CellTable {
  RowSpace space;
  IdVector<RootId, Root> roots;
  IdVector<VarId, RootId> root_of;
  std::vector<VarId> fixed_variables;
  // By row of the file: a fixed variable that is there only moves by multiples of so many rows. Empty if all are 1.
  std::vector<int> fixed_strides;
  IdVector<CellId, Cell> cells;  // those of one root are consecutive
  std::vector<CellId> cell_of_row;
  IdVector<AccessId, Access> accesses;  // those of one step are consecutive, reads first
  std::vector<AccessId> accesses_by_cell;
  std::vector<OperandId> untracked;  // the operands that lie wholly in reserved rows, and so have no access
  std::vector<int> copies;           // the steps of the file's copies, those of short variables too
  std::vector<StepRules> rules;      // by step

  // In step order.
  std::span<const AccessId> AccessesOf(CellId cell) const {
    return {accesses_by_cell.data() + cells[cell].first_access, static_cast<size_t>(cells[cell].access_count)};
  }
  CellId CellAt(RootId root, int row) const { return cell_of_row[roots[root].first_row + row]; }
  // How the access maps channels to the cell.
  Lanes LanesOf(const Access& access, const Cell& cell) const {
    int rows_in = cell.row - access.row;
    if (rows_in == 0 && access.period_rows == 0) return access.lanes;
    if (access.period_rows != 0) {
      rows_in %= access.period_rows;
      if (rows_in + cell.rows > access.period_rows) return {};
    }
    const int shift = access.lanes.shift + rows_in * space.row_units();
    return access.lanes.known() && shift <= INT16_MAX ? Lanes{access.lanes.pitch, static_cast<int16_t>(shift)}
                                                      : Lanes();
  }
  // Whether the cell is all that the operand of the access touches.
  bool IsWholeOperand(AccessId id, const Cell& cell) const;
};

// The unit at which an operand starts, from the start of its variable or, if that is fixed, of the file.
inline int FirstUnitOf(const Code& code, const RowSpace& space, const host::Operand& operand) {
  return operand.offset + space.units_per_byte() * std::max(0, code[VarId(operand.variable)].fixed_byte);
}

inline int UnitsOf(const Code& code, const RowSpace& space, const host::Operand& operand) {
  if (operand.size != 0) return operand.size;
  return space.units_per_byte() * code.FactsOf(VarId(operand.variable)).size_bytes - operand.offset;
}

// The first `kept_roots` of the table, which must be of the same file, keep their ids, and so do their cells.
void FindCells(const Program& program, const RowSpace& space, const Shorts& shorts, int kept_roots, CellTable& table);

}  // namespace spillway::spill
