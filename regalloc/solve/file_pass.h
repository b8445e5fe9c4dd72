// Allocates one register file of a problem, and commits the result to the spill manager.
#pragma once

#include "absl/status/status.h"
#include "regalloc/solve/workspace.h"

namespace spillway::regalloc {

// The workspace must have been started on the problem, and have its timetable if time matters.
absl::Status AllocateFile(const Request& request, const spill::RowSpace& space, Workspace& workspace);

// Only up to the pressure, which it leaves in the workspace with the file's values.
void MeasureFile(const spill::RowSpace& space, const spill::CallSites& calls, Workspace& workspace);

}  // namespace spillway::regalloc
