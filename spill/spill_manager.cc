#include "spill/spill_manager.h"

#include <algorithm>

#include "spill/code/polish.h"
#include "spill/code/rewriter.h"
#include "spill/code/slots.h"
#include "spill/plan/planner.h"
#include "visa/support/disjoint_sets.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

using visa::Kernel;

// A variable for each set of uses that an operand ties together. The set that is addressed, or is an input or an
// output, keeps the variable itself.
IdVector<PieceId, Spot> AddTemporaries(const Values& values, const Pieces& pieces, std::span<const CellId> cells,
                                       Kernel& kernel) {
  DisjointSets sets;
  sets.Reset(pieces.pieces.size());
  for (const auto& [a, b] : pieces.ties) sets.Unite(a.index(), b.index());
  std::vector<bool> stays_put(pieces.pieces.size());
  for (const AccessId id : values.table().accesses.ids()) {
    if (values.access(id).placement == visa::Placement::kHome) stays_put[sets.Find(pieces.piece_of[id].index())] = true;
  }
  const int row_bytes = values.space().row_bytes;
  IdVector<PieceId, Spot> places(pieces.pieces.size());
  for (const CellId cell : cells) {
    const VarId original = values.RootOf(cell).variable;
    for (const PieceId id : pieces.of_cell[cell]) {
      const PieceId first(sets.Find(id.index()));
      // A flag's bits are indexed by channel, so its temporary starts at the same bit.
      const int first_row = values.space().file == visa::File::kFlag ? 0 : values.cell(pieces[first].cell).row;
      const int offset = (values.cell(cell).row - first_row) * row_bytes;
      if (stays_put[first.index()] || !pieces[id].is_use) {
        places[id] = {original, values.cell(cell).row * row_bytes};
        continue;
      }
      const visa::Variable like = kernel.variables[original];
      const int align_words = values.space().file == visa::File::kGrf ? row_bytes / 2 : like.align_words;
      const VarId temporary = first == id ? kernel.AddVariable(Concat("SP_", kernel.NameOf(original), "_t", id.index()),
                                                               like.file, like.type, 4, align_words)
                                          : places[first].variable;
      places[id] = {temporary, offset};
      int& size = kernel.variables[temporary].size_bytes;
      size = std::max(size, offset + values.cell(cell).rows * row_bytes);
    }
    // The variable itself may stand in for whole rows.
    kernel.variables[original].size_bytes = values.RootOf(cell).rows * row_bytes;
  }
  return places;
}

absl::Status CheckSpillable(const Kernel& kernel, std::span<const VarId> variables) {
  for (const VarId id : variables) {
    if (!kernel.variables.ids().contains(id)) return BadInput(kernel.path, ": the kernel has no variable ", id.index());
    const visa::Variable& root = kernel.variables[kernel.RootOf(id)];
    if (root.placed() || root.no_spill || root.builtin == visa::Builtin::kR0Copy || !IsAllocated(root.file)) {
      return BadInput(kernel.path, ": '", kernel.NameOf(id),
                      "' is pre-assigned or NoSpill, so it cannot be spilled here");
    }
  }
  return absl::OkStatus();
}

// Returns the size of the spill area.
Rows SpillFile(const visa::AccessContext& context, const Program& program, visa::File file,
               std::span<const VarId> variables, const ScratchAccess& scratch, Kernel& kernel) {
  Values values;
  values.Analyze(context, visa::RowSpace::Of(kernel, file));
  Pieces pieces;
  MakePieces(program, values, {}, pieces);
  std::vector<CellId> cells;
  for (const CellId cell : values.cells()) {
    const auto is_its_root = [&](VarId id) { return kernel.RootOf(id) == values.RootOf(cell).variable; };
    if (std::ranges::none_of(variables, is_its_root)) continue;
    cells.push_back(cell);
    EvictEverywhere(cell, pieces);
  }
  const Remat remat(program, values);
  Transfers transfers = FindTransfers(program, values, &remat, pieces);
  Rows area;
  if (file == visa::File::kGrf) {
    area = AssignSlots(program, values, pieces, transfers);
    UseMaskedStores(program, values, pieces, scratch, scratch.base + ToBytes(area, kernel.grf_bytes()), nullptr,
                    transfers);
  }
  const IdVector<PieceId, Spot> places = AddTemporaries(values, pieces, cells, kernel);
  const std::vector<SpillVariable> homes = AddSpillVariables(values, transfers, kernel);
  Rewrite(
      {program, values, &remat, pieces, transfers, scratch}, homes, [&](PieceId id) { return places[id]; }, kernel);
  return area;
}

}  // namespace

absl::StatusOr<SpilledKernel> SpillVariables(const Kernel& kernel, std::span<const VarId> variables) {
  SPILLWAY_RETURN_IF_ERROR(CheckSpillable(kernel, variables));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::FlowGraph::Build(kernel));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, visa::LoopForest::Build(kernel, graph));
  const visa::PointsTo points_to(kernel);
  const ScratchAccess scratch{.target = kernel.target.get(),
                              .base = {RoundUp(kernel.private_bytes, kernel.grf_bytes())}};
  SpilledKernel result{kernel, scratch.base};
  for (const InstId id : kernel.instructions.ids()) result.kernel.instructions[id].origin = id;
  for (const visa::File file : kernel.target->allocation_order()) {
    visa::Steps steps;
    steps.Number(result.kernel);
    const Rows area = SpillFile({result.kernel, kernel, graph, steps, &points_to, nullptr},
                                {result.kernel, graph, loops, steps}, file, variables, scratch, result.kernel);
    result.scratch_end = result.scratch_end + ToBytes(area, kernel.grf_bytes());
  }
  return result;
}

}  // namespace spillway::spill
