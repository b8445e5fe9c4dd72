// Collects a host::Trace from the passes.
#pragma once

#include <vector>

#include "spill/code/parts.h"
#include "spill/code/plan.h"
#include "spill/ranges/pressure.h"

namespace spillway::spill {

// For each of the host's instructions, the rows that are wanted there.
std::vector<int> PressureByInstruction(const Program& program, const Pressure& pressure);
// Appends the lives of the host's variables.
void AddLives(const Program& program, const Values& values, std::vector<host::Life>& lives);
// Appends a decision for each transfer, and its parts.
void AddDecisions(const Plan& plan, PartFinder& parts, host::Answer& answer);
// Appends the locations of the file's variables. That of a value in a holder is the holder, for now.
void AddLocations(const Plan& plan, std::vector<host::Location>& locations);
// Once every file is done: looks through the holders, and joins the locations that follow on from each other.
void FinishLocations(const Code& code, std::span<const RowSpace> spaces, std::vector<host::Location>& locations);

}  // namespace spillway::spill
