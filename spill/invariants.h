// What each phase promises the next. The debug and sanitizer builds check these once a file has its registers, and fail
// the allocation with kInternal if one does not hold.
#pragma once

#include "absl/status/status.h"
#include "spill/code/transfers.h"
#include "spill/ranges/pieces.h"

namespace spillway::spill {

// After liveness and sharing: a cell's segments are in order and apart, each lies in one routine, and they cover
// every access.
absl::Status CheckValues(const Program& program, const Values& values);

// After cutting, planning and repair: every access has a use that covers it, no use or pinned gap is evicted, a group
// is evicted as a whole, and a link stays with its cell.
absl::Status CheckPieces(const Values& values, const Pieces& pieces);

// After colouring: every resident piece has registers that exist, no two have the same at once, and the pieces of a
// group or of an operand are in their places relative to each other.
absl::Status CheckRegisters(const Values& values, const Pieces& pieces);

// After slots are assigned: every store and fill has a stay, and two stays at one time share no row of scratch.
absl::Status CheckSlots(const Values& values, const Pieces& pieces, const Transfers& transfers);

}  // namespace spillway::spill
