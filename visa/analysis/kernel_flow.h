// The flow graph and the loops of a kernel, with the edges that Intel's hardware takes when no channel is active.
#pragma once

#include "absl/status/statusor.h"
#include "visa/flow/flow_graph.h"
#include "visa/flow/loops.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

absl::StatusOr<FlowGraph> BuildFlowGraph(const Kernel& kernel);
absl::StatusOr<LoopForest> FindLoops(const Kernel& kernel, const FlowGraph& graph);

}  // namespace spillway::visa
