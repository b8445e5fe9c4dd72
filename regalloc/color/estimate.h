// The cycles of a colouring, for the choice between attempts.
#pragma once

#include "regalloc/color/board.h"
#include "spill/code/transfers.h"

namespace spillway::regalloc {

// Schedules each block on the registers of the board's file, with its transfers and with the saves that the host will
// add, and sums by the weights of the blocks.
double EstimateCycles(const Board& board, const spill::Transfers& transfers);

// Those that the colouring makes a function save and restore.
RegisterSet SavedRegisters(const Board& board);

}  // namespace spillway::regalloc
