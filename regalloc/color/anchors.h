// Places what cannot move, before anything else is coloured.
//
// An *anchor* needs one place for longer than an instruction: a pinned variable, a home, or a result that a call holds.
// Anchors are placed so that the operands of every instruction still fit round them, if all else goes to memory. Repair
// can always get to that state, so colouring cannot fail for want of a better order.
#pragma once

#include <optional>

#include "regalloc/color/coloring.h"

namespace spillway::regalloc {

// The board must be empty. It may evict gaps, and then finds the webs again. If there is no room, it returns an anchor
// or an operand that has none.
std::optional<PieceId> PlaceAnchors(Board& board, Webs& webs, Order order, spill::EvictionCosts& costs);

}  // namespace spillway::regalloc
