// The code that a set of placed and evicted pieces calls for.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "spill/plan/remat.h"
#include "spill/ranges/pieces.h"

namespace spillway::spill {

// The order of the kinds is their order before an instruction: a store may read what a move or a fill overwrites,
// and a rematerialisation may read what they write.
enum class TransferKind : uint8_t { kStore, kMove, kFill, kRemat };

struct Transfer {
  int step = 0;  // it goes before this step
  TransferKind kind = TransferKind::kStore;
  bool masked = false;     // a store for the channels of the instruction before it
  bool continues = false;  // it is one edit with the transfer before it
  int16_t rows = 0;
  LinkId link;
  int order = 0;                           // among the transfers of its step and kind
  int16_t address_reg = Piece::kUnplaced;  // free rows for the addresses of a masked store
  // A move in a cycle is made in two halves, by way of free rows. The first has this one, and the second the next.
  int16_t parks_in = Piece::kUnplaced;
  int16_t parked_in = Piece::kUnplaced;

  bool uses_stay() const { return kind == TransferKind::kStore || kind == TransferKind::kFill; }
};

// A cell's stay in memory, or in another file.
struct Stay {
  CellId cell;
  Segment ticks;      // from before its first store to its last fill
  int first_row = 0;  // of its slot
  VarId holder;       // in place of a slot
};

struct Transfers {
  std::vector<Transfer> list;
  std::vector<Stay> stays;         // in cell order
  std::vector<bool> in_memory;     // for each group: whether the slot is kept valid for it
  std::vector<int> dropped_steps;  // definitions that only their rematerialisations are left of

  const Stay& StayOf(CellId cell) const;
  int IndexOfStay(CellId cell) const { return static_cast<int>(&StayOf(cell) - stays.data()); }
  void Sort();
};

// The piece whose register a transfer reads, for a store, and writes otherwise.
inline PieceId PieceOf(const Pieces& pieces, const Transfer& transfer) {
  return transfer.kind == TransferKind::kStore ? pieces.links[transfer.link].from : pieces.links[transfer.link].to;
}

// The rows that the moves at a link may use in between.
using FreeRows = absl::FunctionRef<RegisterSet(const Link&)>;

// May send links through memory, where registers have to trade places and none is free. `remat` may be null.
Transfers FindTransfers(const Program& program, const Values& values, const Remat* remat, FreeRows free_at,
                        Pieces& pieces);

}  // namespace spillway::spill
