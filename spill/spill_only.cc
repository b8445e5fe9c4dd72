#include "spill/spill_only.h"

#include <algorithm>
#include <vector>

#include "spill/plan/planner.h"
#include "visa/support/disjoint_sets.h"
#include "visa/support/limits.h"

namespace spillway::spill {
namespace {

class FileSpiller {
 public:
  FileSpiller(SpillManager& manager, const RowSpace& space)
      : manager_(manager), program_(manager.program()), space_(space), calls_(program_) {}

  void Run() {
    values_.Analyze(program_, space_);
    MakePieces(program_, values_, {.may_spill = space_.bank.spills()}, pieces_);
    for (const CellId cell : values_.cells()) {
      if (IsForced(program_, values_, cell) || IsDisplaced(cell)) EvictEverywhere(cell, pieces_);
    }
    const Remat remat(program_, values_);
    Transfers transfers = FindTransfers(
        program_, values_, &remat, [](const Link&) { return RegisterSet(); }, pieces_);
    const Rows slots = manager_.AssignSlots(values_, pieces_, nullptr, transfers);
    FindStretches();
    manager_.Commit({values_, &remat, pieces_, transfers, slots, [this](PieceId id) { return Locate(id); }});
  }

 private:
  // Resident pieces that have to be in one variable.
  struct Stretch {
    bool stays_put = false;  // that is their own
    int first_row = visa::kMaxVariableRows;
    int end_row = 0;
    VarId temporary;
  };

  // Whether a cell of the file's own root would be overwritten by a call, or is where an operand may not be.
  bool IsDisplaced(CellId id) const {
    const Cell& cell = values_.cell(id);
    if (cell.root != kFileRoot) return false;
    const RegisterSet rows = RegisterSet::Range(cell.row, cell.row + cell.rows);
    const bool lost_in_stack_call = calls_.has_stack_calls() && (rows & ~space_.kept_by_calls).Any();
    bool displaced = false;
    for (const Segment segment : values_.liveness().SegmentsOf(id)) {
      calls_.ForEachCrossed(values_, id, segment, [&](const CallSites::Site& site) {
        displaced |= lost_in_stack_call || (site.callee.valid() && (rows & space_.overwritten_by_subroutines).Any());
      });
    }
    return displaced || std::ranges::any_of(values_.table().AccessesOf(id), [&](AccessId each) {
             const OperandId operand = values_.access(each).operand;
             if (!operand.valid() || program_.code[operand].lowest_register == host::kNone) return false;
             return rows.First() < program_.code[operand].lowest_register ||
                    rows.Last() > program_.code[operand].highest_register;
           });
  }

  void FindStretches() {
    UniteInseparable(pieces_, sets_);
    for (const Link& link : pieces_.links) {
      if (pieces_[link.from].resident() && !pieces_.Reloads(link) && pieces_[link.to].resident())
        sets_.Unite(link.from.index(), link.to.index());
    }
    stretches_.resize(pieces_.pieces.size());
    for (const CellId id : values_.cells()) {
      const bool is_spilled = IsForced(program_, values_, id) || IsDisplaced(id);
      for (const PieceId piece : pieces_.of_cell[id]) {
        Stretch& stretch = stretches_[sets_.Find(piece.index())];
        stretch.stays_put |= !is_spilled || !pieces_[piece].is_use;
        stretch.first_row = std::min(stretch.first_row, values_.cell(id).row);
        stretch.end_row = std::max(stretch.end_row, values_.cell(id).row + values_.cell(id).rows);
      }
    }
    for (const AccessId id : values_.table().accesses.ids()) {
      if (values_.access(id).placement != Placement::kFree)
        stretches_[sets_.Find(pieces_.piece_of[id].index())].stays_put = true;
    }
  }

  // A temporary is only made once something is placed in it.
  host::Place Locate(PieceId id) {
    const Cell& cell = values_.cell(pieces_[id].cell);
    const Root& root = values_.RootOf(pieces_[id].cell);
    Stretch& stretch = stretches_[sets_.Find(id.index())];
    if (stretch.stays_put && cell.root == kFileRoot) return PlaceOfRow(space_, cell.row);
    if (!stretch.stays_put && !stretch.temporary.valid()) AddTemporary(root, stretch);
    const VarId variable = stretch.stays_put ? root.variable : stretch.temporary;
    const int row = cell.row - (stretch.stays_put ? 0 : stretch.first_row);
    return {host::PlaceKind::kVariable, static_cast<int16_t>(space_.file), variable.index(), row * space_.row_bytes};
  }

  // Its rows lie as they did in a variable that is aligned to several.
  void AddTemporary(const Root& root, Stretch& stretch) {
    const host::Variable like =
        program_.code[root.variable.valid() ? root.variable : values_.table().fixed_variables.front()];
    const int aligned_rows = std::max(1, root.align_bytes / space_.row_bytes);
    stretch.first_row -= stretch.first_row % aligned_rows;
    const int alignment = std::max(space_.row_bytes, root.align_bytes & -root.align_bytes);
    stretch.temporary = manager_.AddTemporary({.register_class = like.register_class,
                                               .size_bytes = (stretch.end_row - stretch.first_row) * space_.row_bytes,
                                               .alignment_bytes = alignment,
                                               .channels = like.channels});
  }

  SpillManager& manager_;
  Program program_;
  const RowSpace& space_;
  CallSites calls_;
  Values values_;
  Pieces pieces_;
  DisjointSets sets_;
  std::vector<Stretch> stretches_;  // by their first pieces
};

}  // namespace

host::Answer SpillOnly(SpillManager& manager) {
  for (const RowSpace& space : manager.files()) FileSpiller(manager, space).Run();
  return manager.Finish(/*keeps_temporaries=*/true);
}

}  // namespace spillway::spill
