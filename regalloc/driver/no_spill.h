// The one exception to NoSpill: a variable is saved round a stack call if no register that survives it can be had.
#pragma once

#include "spill/ranges/calls.h"
#include "spill/ranges/values.h"

namespace spillway::regalloc {

// Unpins the variables that cross a stack call, if they outnumber the `surviving_rows` of a small budget, or of a file
// that calls overwrite whole. Also a function's outputs that cross one, since its epilogue restores those rows.
void UnpinWhatCallsDisplace(const spill::Program& program, const spill::CallSites& calls, int surviving_rows,
                            spill::Values& values);

}  // namespace spillway::regalloc
