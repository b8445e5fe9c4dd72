// Turns a file's transfers into edits.
#pragma once

#include <vector>

#include "spill/code/parts.h"
#include "spill/code/plan.h"

namespace spillway::spill {

// Appends to the answer's edits, parts and repeat places, and returns the step that each new edit goes before. Until
// the answer is finished, edit k is added instruction k, and its block is one of the flow graph.
std::vector<int> WriteEdits(const Plan& plan, PartFinder& parts, host::Answer& answer);

// An edit for the transfer, with no places and no parts.
host::Edit EditOf(const Plan& plan, const Transfer& transfer, const host::Answer& answer);

}  // namespace spillway::spill
