// Chooses registers so that a backend's scheduler is free to hide latencies.
//
// A value that takes over a register cannot be computed before the last reader of the old one has issued. This pass
// goes through the code in order, keeps for each register the cycle from which it can be overwritten, and gives each
// web one that is free by the time that the timetable wants it. Of those it takes one that became free late, which
// saves the others for the loads that need them early.
#pragma once

#include "regalloc/color/coloring.h"
#include "spill/code/transfers.h"
#include "spill/plan/timetable.h"

namespace spillway::regalloc {

// Both end by moving the other webs to better banks.

// Improves a complete colouring, and adds no copy and no spill: a web that finds no register goes back to its old one.
void RenameWebs(Board& board, const Webs& webs, const spill::Timetable& timetable, const spill::Transfers& transfers);

// The same for the webs that Order::kGlobalsOnly leaves out, which have no old register. False if one finds none.
bool ColorLocalWebs(Board& board, const Webs& webs, const spill::Timetable& timetable);

}  // namespace spillway::regalloc
