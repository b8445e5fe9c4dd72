// Gives each spilled value a slot in memory.
//
// Values that are stored or filled together, from neighbouring registers, get neighbouring slots, so that one
// message can move them. Slots are shared by values whose stays in memory do not overlap.
#pragma once

#include "spill/code/transfers.h"

namespace spillway::spill {

// Sets Stay::first_row, and returns the size of the spill area.
Rows LayOutSlots(const Program& program, const Values& values, const Pieces& pieces, Transfers& transfers);

// Joins the stores, or the fills, of one step that are neighbours both in registers and in memory.
void JoinNeighbours(const Pieces& pieces, Transfers& transfers);

}  // namespace spillway::spill
