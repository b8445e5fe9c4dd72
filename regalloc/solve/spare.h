// Which register is set aside for the host's spill code.
#pragma once

#include <vector>

#include "spill/ranges/values.h"

namespace spillway::regalloc {

// The best first. Those are the ends of the runs of registers that are alike to the problem, since one from the middle
// of a run seldom leaves as much room.
std::vector<int> ChoicesOfSpare(const spill::Program& program, const spill::Values& values);

}  // namespace spillway::regalloc
