// Allocates one register file of a problem, and commits the result to the spill manager.
#pragma once

#include "absl/status/status.h"
#include "regalloc/solve/workspace.h"

namespace spillway::regalloc {

absl::Status AllocateFile(const Request& request, const spill::RowSpace& space, Workspace& workspace);

// Only its first phase. It leaves the file's values and their pressure in the workspace, with small variables packed.
void MeasureFile(const spill::RowSpace& space, const spill::CallSites& calls, bool coalesces, Workspace& workspace);

}  // namespace spillway::regalloc
