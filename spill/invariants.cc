#include "spill/invariants.h"

#include <algorithm>
#include <vector>

#include "visa/support/status.h"

namespace spillway::spill {
namespace {

template <typename... Parts>
absl::Status Broken(const Parts&... parts) {
  return absl::InternalError(Concat("internal error: ", parts...));
}

// Rows that something holds for some ticks.
struct Holding {
  Segment ticks;
  int first_row = 0;
  int rows = 0;
};

absl::Status CheckApart(std::vector<Holding> holdings, std::string_view what) {
  std::ranges::sort(holdings, {}, [](const Holding& each) { return each.ticks.begin; });
  std::vector<int> free_from;
  for (const Holding& each : holdings) {
    free_from.resize(std::max(Count(free_from), each.first_row + each.rows));
    for (int row = each.first_row; row < each.first_row + each.rows; ++row) {
      if (free_from[row] > each.ticks.begin)
        return Broken(what, " ", row, " has two values in tick ", each.ticks.begin);
      free_from[row] = each.ticks.end;
    }
  }
  return absl::OkStatus();
}

int TickOf(const Access& access) { return access.writes() ? WriteTick(access.step) : ReadTick(access.step); }

}  // namespace

absl::Status CheckValues(const Program& program, const Values& values) {
  for (const CellId cell : values.cells()) {
    int end = 0;
    for (const Segment segment : values.liveness().SegmentsOf(cell)) {
      if (segment.begin < end || segment.length() <= 0)
        return Broken("cell ", cell.index(), " has segments out of order");
      if (program.RoutineAtTick(segment.begin) != program.RoutineAtTick(segment.end - 1))
        return Broken("a segment of cell ", cell.index(), " leaves its routine");
      end = segment.end;
    }
    for (const AccessId id : values.table().AccessesOf(cell)) {
      const Access& access = values.access(id);
      if (access.effect != Effect::kKill && !values.liveness().Occupies(cell, TickOf(access)))
        return Broken("cell ", cell.index(), " is accessed in step ", access.step, ", outside its life");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPieces(const Values& values, const Pieces& pieces) {
  for (const AccessId id : values.table().accesses.ids()) {
    const Access& access = values.access(id);
    if (!access.needs_register()) continue;
    const PieceId use = pieces.piece_of[id];
    if (!use.valid() || !pieces[use].is_use || !pieces[use].ticks.Covers(TickOf(access)) ||
        pieces[use].cell != values.SharedCellOf(access.cell))
      return Broken("an access in step ", access.step, " has no use");
  }
  for (const PieceId id : pieces.pieces.ids()) {
    const Piece& piece = pieces[id];
    if (!piece.resident() && (piece.is_use || piece.pinned)) return Broken("piece ", id.index(), " may not be evicted");
    if (piece.resident() != pieces[piece.group].resident()) return Broken("piece ", id.index(), " has left its group");
  }
  for (const Link& link : pieces.links) {
    if (pieces[link.from].cell != pieces[link.to].cell) return Broken("a link in step ", link.step, " joins two cells");
  }
  return absl::OkStatus();
}

absl::Status CheckRegisters(const Values& values, const Pieces& pieces) {
  std::vector<Holding> holdings;
  for (const PieceId id : pieces.pieces.ids()) {
    const Piece& piece = pieces[id];
    if (!piece.resident()) continue;
    const int rows = values.cell(piece.cell).rows;
    if (piece.reg < 0 || piece.reg + rows > values.space().rows)
      return Broken("piece ", id.index(), " has no register");
    if (piece.reg != pieces[piece.group].reg) return Broken("piece ", id.index(), " is not where its group is");
    holdings.push_back({piece.ticks, piece.reg, rows});
  }
  for (const Shorts::Life& life : values.shorts().lives()) {
    if (life.reg < 0 || life.reg + life.rows > values.space().rows)
      return Broken("the short variable of step ", life.first_step, " has no register");
    int reg = life.reg;
    for (const Shorts::Row& row : values.shorts().RowsOf(life))
      holdings.push_back({row.ticks, reg++, row.ticks.length() == 0 ? 0 : 1});
  }
  const auto base_of = [&](PieceId id) { return pieces[id].reg - values.cell(pieces[id].cell).row; };
  for (const auto& [a, b] : pieces.ties) {
    if (base_of(a) != base_of(b)) return Broken("the tied pieces ", a.index(), " and ", b.index(), " are apart");
  }
  for (const Link& link : pieces.links) {
    if (link.tied && pieces[link.to].resident() && pieces[link.from].reg != pieces[link.to].reg)
      return Broken("a value changes its register after the branch in step ", link.step);
  }
  return CheckApart(std::move(holdings), "register");
}

absl::Status CheckSlots(const Values& values, const Pieces& pieces, const Transfers& transfers) {
  for (const Transfer& transfer : transfers.list) {
    if (!transfer.uses_stay()) continue;
    if (!std::ranges::binary_search(transfers.stays, pieces[PieceOf(pieces, transfer)].cell, {}, &Stay::cell))
      return Broken("a store or a fill in step ", transfer.step, " has no place in scratch");
    const Segment ticks = transfers.StayOf(pieces[PieceOf(pieces, transfer)].cell).ticks;
    if (!ticks.Covers(ReadTick(transfer.step) - 1))
      return Broken("a store or a fill in step ", transfer.step, " comes when its slot may be another's");
  }
  std::vector<Holding> holdings;
  holdings.reserve(transfers.stays.size());
  for (const Stay& stay : transfers.stays)
    holdings.push_back({stay.ticks, stay.first_row, values.cell(stay.cell).rows});
  return CheckApart(std::move(holdings), "scratch row");
}

}  // namespace spillway::spill
