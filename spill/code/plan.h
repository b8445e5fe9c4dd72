// Everything that has been decided about one register file, from which its part of the answer follows.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "spill/code/transfers.h"
#include "spillway/answer.h"

namespace spillway::spill {

// Where a resident piece that has no register has its first row.
using Locator = absl::FunctionRef<host::Place(PieceId)>;

// A *holder* is a variable of another file, which keeps a cell while that is spilled. For each added variable, these
// are the bytes of the host's variables that it holds.
using HolderParts = std::vector<std::vector<host::Part>>;

inline host::Place PlaceOfRow(const RowSpace& space, int row) {
  return {host::PlaceKind::kRegister, static_cast<int16_t>(space.file), row};
}

struct Plan {
  const Program& program;
  const Values& values;
  const Remat* remat;  // null if nothing is repeated
  const Pieces& pieces;
  const Transfers& transfers;
  Locator locate;
  Bytes memory_base;  // of the file's slots, in the spill area
  const HolderParts& holder_parts;

  host::Place PlaceOf(PieceId id) const {
    return pieces[id].reg >= 0 ? PlaceOfRow(values.space(), pieces[id].reg) : locate(id);
  }
  // Where a cell that has a stay is meanwhile.
  host::Place PlaceOfStay(CellId cell) const {
    const Stay& stay = transfers.StayOf(cell);
    if (!stay.holder.valid())
      return {host::PlaceKind::kMemory, 0, 0,
              (memory_base + ToBytes({stay.first_row}, values.space().row_bytes)).count};
    return {host::PlaceKind::kVariable, static_cast<int16_t>(program.code.FactsOf(stay.holder).file),
            stay.holder.index()};
  }
};

// So many bytes on, or back, in a file with rows of `row_bytes`.
inline host::Place Advance(host::Place place, int bytes, int row_bytes) {
  const int byte = place.byte + bytes;
  if (place.kind != host::PlaceKind::kRegister) return {place.kind, place.file, place.number, byte};
  return {place.kind, place.file, place.number + (byte >> std::countr_zero(static_cast<unsigned>(row_bytes))),
          byte & (row_bytes - 1)};
}

}  // namespace spillway::spill
