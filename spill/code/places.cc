#include "spill/code/places.h"

#include <algorithm>

namespace spillway::spill {
namespace {

// The byte that holds the operand's first unit, from the start of its root.
int FirstByteOf(const Plan& plan, OperandId id) {
  const int unit = FirstUnitOf(plan.program.code, plan.values.space(), plan.program.code[id]);
  return plan.values.space().settings->counts_bits ? unit / 8 : unit;
}

host::Edit DropOf(const Plan& plan, host::EditKind kind, int step) {
  const int inst = plan.program.steps.InstAt(step).index();
  return {.kind = kind, .block = plan.program.steps.BlockAt(step).index(), .before = inst, .instruction = inst};
}

// Whether the copy has nothing left to do.
bool CopiesInPlace(const Plan& plan, int step, std::span<const host::Place> places) {
  const Code& code = plan.program.code;
  const OperandId source = code.OperandsOf(plan.program.steps.InstAt(step)).first;
  OperandId result = source;
  while (code.UseOf(result).effect == Effect::kRead) result = result.next();
  const host::Place& from = places[source.index()];
  const host::Place& to = places[result.index()];
  const int bits_apart = (code[source].offset - code[result].offset) & (plan.values.space().units_per_byte() - 1);
  return from.kind == to.kind && from.number == to.number && from.byte == to.byte && bits_apart == 0;
}

void PlaceShortOperands(const Plan& plan, std::span<host::Place> places) {
  const RowSpace& space = plan.values.space();
  const int shift = space.settings->counts_bits ? 3 : 0;
  const Shorts& shorts = plan.values.shorts();
  const host::Operand* const operands = plan.program.code.problem().operands.data();
  for (const OperandId id : shorts.operands()) {
    const Shorts::Member& member = shorts.MemberOf(VarId(operands[id.index()].variable));
    if (!member.life.valid()) continue;
    const int byte = member.byte + (operands[id.index()].offset >> shift);
    places[id.index()] = Advance(PlaceOfRow(space, shorts.lives()[member.life].reg), byte, space.row_bytes);
  }
}

// The value may be in a register or in its slot. In a holder, or with no use for it, it has no place.
host::Place PlaceOfIdle(const Plan& plan, const Access& access) {
  const PieceId id = plan.pieces.Covering(plan.values.SharedCellOf(access.cell), ReadTick(access.step));
  if (!id.valid()) return {};
  const Piece& piece = plan.pieces[id];
  if (piece.resident()) return PlaceOfOperand(plan, access, id);
  const std::vector<bool>& in_memory = plan.transfers.in_memory;
  if (!plan.values.space().bank.spills_to_memory || in_memory.empty() || !in_memory[piece.group.index()]) return {};
  const int row_bytes = plan.values.space().row_bytes;
  return Advance(plan.PlaceOfStay(piece.cell), FirstByteOf(plan, access.operand) - access.row * row_bytes, row_bytes);
}

// Calls `visit(piece)` for every piece that is not of the same cell, and in the same place, as the one before.
template <typename Visit>
void ForEachPlace(const Pieces& pieces, Visit visit) {
  const Piece* previous = nullptr;
  for (const Piece& piece : pieces.pieces) {
    if (previous == nullptr || previous->cell != piece.cell || previous->reg != piece.reg) visit(piece);
    previous = &piece;
  }
}

// Where the first row of a root is.
struct Base {
  int reg = Piece::kUnplaced;
  bool wanders = false;
  bool shares_lanes = false;
};

// The register in which a root has its home, or else its only one.
IdVector<RootId, Base> FindBases(const Values& values, const Pieces& pieces, RegisterSet& used) {
  IdVector<RootId, Base> bases(values.table().roots.size());
  ForEachPlace(pieces, [&](const Piece& piece) {
    const Cell& cell = values.cell(piece.cell);
    if (piece.resident()) used.SetRun(piece.reg, cell.rows);
    Base& base = bases[cell.root];
    const int reg = piece.reg - cell.row;
    const bool fits = piece.resident() && reg >= 0 && reg + values.RootOf(piece.cell).rows <= values.space().rows;
    base.wanders |= !fits || (base.reg != Piece::kUnplaced && base.reg != reg);
    base.reg = reg;
  });
  for (const CellId cell : values.original_cells())
    bases[values.cell(cell).root].shares_lanes |= values.SharesLanes(cell);
  if (std::ranges::none_of(values.table().roots, &Root::homed)) return bases;
  for (const AccessId id : values.table().accesses.ids()) {
    if (values.access(id).placement != Placement::kHome) continue;
    const Piece& piece = pieces[pieces.piece_of[id]];
    const Cell& cell = values.cell(piece.cell);
    bases[cell.root] = {piece.reg - cell.row};
  }
  return bases;
}

}  // namespace

host::Place PlaceOfShort(const Values& values, VarId id) {
  const Shorts::Member& member = values.shorts().MemberOf(id);
  return Advance(PlaceOfRow(values.space(), values.shorts().lives()[member.life].reg), member.byte,
                 values.space().row_bytes);
}

host::Place PlaceOfOperand(const Plan& plan, const Access& access, PieceId piece) {
  const int row_bytes = plan.values.space().row_bytes;
  const int bytes =
      FirstByteOf(plan, access.operand) + plan.values.OffsetInShared(access.cell) - access.row * row_bytes;
  return Advance(plan.PlaceOf(piece), bytes, row_bytes);
}

void PlaceOperands(const Plan& plan, std::span<host::Place> places, std::vector<host::Edit>& drops) {
  const CellTable& table = plan.values.table();
  for (const int step : plan.transfers.dropped_steps)
    drops.push_back(DropOf(plan, host::EditKind::kDropDefinition, step));
  for (const OperandId id : table.untracked)
    places[id.index()] = Advance(PlaceOfRow(table.space, 0), FirstByteOf(plan, id), table.space.row_bytes);
  PlaceShortOperands(plan, places);
  for (const AccessId id : table.accesses.ids()) {
    const Access& access = table.accesses[id];
    if (access.continues || access.effect == Effect::kKill || !access.operand.valid()) continue;
    places[access.operand.index()] =
        access.idle ? PlaceOfIdle(plan, access) : PlaceOfOperand(plan, access, plan.pieces.piece_of[id]);
  }
  for (const int step : table.copies) {
    if (CopiesInPlace(plan, step, places)) drops.push_back(DropOf(plan, host::EditKind::kDropCopy, step));
  }
}

RegisterSet FindHomes(const Plan& plan, std::span<host::Home> homes) {
  const Values& values = plan.values;
  const RowSpace& space = values.space();
  RegisterSet used;
  const IdVector<RootId, Base> bases = FindBases(values, plan.pieces, used);
  for (const Transfer& each : plan.transfers.list) {
    if (each.parks_in >= 0) used |= RegisterSet::Range(each.parks_in, each.parks_in + each.rows);
  }
  for (const Shorts::Life& life : values.shorts().lives()) used.SetRun(life.reg, life.rows);
  for (const VarId id : values.shorts().variables()) homes[id.index()].place = PlaceOfShort(values, id);
  for (const VarId id : values.table().fixed_variables)
    homes[id.index()].place = Advance(PlaceOfRow(space, 0), plan.program.code[id].fixed_byte, space.row_bytes);
  for (const CellId cell : values.original_cells()) {
    const Root& root = values.RootOf(cell);
    if (!root.variable.valid() || values.cell(cell).row != 0 || plan.program.code.IsAdded(root.variable)) continue;
    const Base& base = bases[values.cell(values.SharedCellOf(cell)).root];
    // Cells that are laid over others each have a place of their own.
    const bool scattered = root.rows != values.cell(cell).rows && bases[values.cell(cell).root].shares_lanes;
    host::Home& home = homes[root.variable.index()];
    home.wanders = base.wanders || scattered;
    if (!home.wanders && base.reg >= 0)
      home.place = Advance(PlaceOfRow(space, base.reg), values.OffsetInShared(cell), space.row_bytes);
  }
  return used;
}

}  // namespace spillway::spill
