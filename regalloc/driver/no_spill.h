// What NoSpill means beside calls. It has one exception: a variable is saved round a stack call if no register that
// survives it can be had.
#pragma once

#include "spill/ranges/calls.h"
#include "spill/ranges/values.h"

namespace spillway::regalloc {

// The flags or address words that pre-assigned NoSpill variables have to themselves, because no call overwrites them.
RegisterSet FindPinnedRows(const spill::Program& program, const visa::RowSpace& space);

// Unpins the variables that cross a stack call, if they outnumber the `surviving_rows` of a small budget, or of a file
// that calls overwrite whole. Also a function's outputs that cross one, since its epilogue restores those rows.
void UnpinWhatCallsDisplace(const spill::Program& program, const spill::CallSites& calls, int surviving_rows,
                            spill::Values& values);

}  // namespace spillway::regalloc
