// Gives the short variables their registers, once the long ones have theirs.
//
// It is one pass forward over each block, with a mask of the registers that short variables hold. It never goes back
// on a choice, so a block that is nearly full may fail although it has room.
#pragma once

#include <vector>

#include "regalloc/color/bank_masks.h"
#include "regalloc/color/board.h"
#include "spill/problem/timetable.h"

namespace spillway::regalloc {

// What registers are chosen by, beyond being free.
struct Pace {
  const spill::Timetable& timetable;
  BankMasks& banks;  // set up for the file, if it has a rule for them
};

// Returns the blocks that fail, in order. Without a pace, each variable takes the first register that is free.
std::vector<spill::BlockId> PlaceShorts(const Board& board, const Pace* pace, spill::Shorts& shorts);

}  // namespace spillway::regalloc
