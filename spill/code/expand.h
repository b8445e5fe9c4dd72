// Turns the spill and fill intrinsics of an allocated kernel into messages, with the set-up that they need.
#pragma once

#include "absl/status/status.h"
#include "spill/code/scratch.h"
#include "visa/analysis/flow_graph.h"

namespace spillway::spill {

// `r0_copy` is the GRF that holds the thread header. The header row must be set if a form needs it. With a stack,
// the kernel's own entry code has already prepared that row.
absl::Status ExpandIntrinsics(const visa::FlowGraph& graph, const ScratchAccess& scratch, int r0_copy,
                              visa::Kernel& kernel);

}  // namespace spillway::spill
