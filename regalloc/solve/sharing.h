// Decides which cells share rows, and measures the pressure that results.
#pragma once

#include "regalloc/solve/workspace.h"
#include "spill/plan/remat.h"

namespace spillway::regalloc {

// Only what costs nothing: the two sides of a copy, and small variables. Every register counts as surviving a stack
// call, which gives the pressure that users see.
void ShareWhatIsFree(const spill::CallSites& calls, const Effort& effort, Workspace& workspace);

// Decides anew, now that room is short. Returns the peak pressure.
int ShareToFit(const spill::CallSites& calls, const Request& request, const Registers& registers,
               const spill::Remat& remat, Workspace& workspace);

// Of all values for their whole lives.
int MeasurePeak(const spill::CallSites& calls, spill::Capacity capacity, Workspace& workspace);

}  // namespace spillway::regalloc
