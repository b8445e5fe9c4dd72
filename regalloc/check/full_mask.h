// A CM kernel has every channel on outside divergent code, so that a masked instruction there is as good as NoMask.
#pragma once

#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc::check {

// Says so in a copy of an input, or of its output. `graph` is the input's, and has as many blocks.
visa::Kernel WithFullMask(visa::Kernel kernel, const visa::FlowGraph& graph);

}  // namespace spillway::regalloc::check
