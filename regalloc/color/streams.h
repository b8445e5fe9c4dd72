// Read banks for the sources of a *stream*: an instruction that reads long operands side by side, as dpas does.
//
// Its first source, the sum, goes to the first bank, and its third to the second. So the three never share one,
// whichever is placed first, and values of one role lie side by side with no gap. The second source may be in either
// bank, which leaves it more registers to take turns in. Each also keeps out of the others' bundles.
#pragma once

#include "regalloc/color/board.h"

namespace spillway::regalloc {

bool HasStreams(const Constraints& constraints);

// Of those starts, the ones with the fewest conflicts.
RegisterSet StartsForStreams(const Board& board, const Node& node, const RegisterSet& starts);

}  // namespace spillway::regalloc
