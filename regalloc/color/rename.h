// Chooses new registers for the local webs of a complete colouring, so that a backend is free to hide latencies.
//
// Colouring packs webs tight, which makes each wait for the readers of the last. Renaming takes all local webs off the
// board, and puts them back in the order of the code, each where FreeTimes says. A web that finds no register goes back
// to its old one, so renaming always succeeds, and adds no copy and no spill.
#pragma once

#include "regalloc/color/coloring.h"
#include "regalloc/color/short_pass.h"
#include "spill/code/transfers.h"

namespace spillway::regalloc {

// It ends by moving the other webs to better banks.
void RenameWebs(Board& board, const Webs& webs, const Pace& pace, const spill::Transfers& transfers);

}  // namespace spillway::regalloc
