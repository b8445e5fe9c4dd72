// Spilling::kOnlyAtCalls: a variable is saved round a stack call only if no register that survives it can be had.
#pragma once

#include "spill/ranges/calls.h"
#include "spill/ranges/values.h"

namespace spillway::spill {

// Unpins such variables if those that cross a call take more than the `surviving_rows`, and then returns true. Also
// unpins those that cross one and have an implied operand, if the rows that survive must be saved.
bool UnpinWhatCallsDisplace(const Program& program, const CallSites& calls, int surviving_rows, Values& values);

}  // namespace spillway::spill
