// The control flow of a problem. Every call ends a block here, so a host's block may have become several.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "spillway/problem.h"
#include "visa/flow/flow_graph.h"
#include "visa/flow/loops.h"
#include "visa/flow/sections.h"
#include "visa/target/target.h"

namespace spillway::spill {

using visa::BlockId;
using visa::RoutineId;

struct Flow {
  // Which of the host's blocks and instructions a block is.
  struct Part {
    int host_block = 0;
    int first_instruction = 0;
    int end_instruction = 0;
  };

  IdVector<BlockId, Part> parts;
  visa::FlowGraph graph;
  visa::LoopForest loops;
  std::optional<visa::Sections> sections;  // only if there are many blocks
};

// The problem must be valid. Fails for recursion, stranded channels and loops that nest too deep.
absl::StatusOr<Flow> BuildFlow(const visa::Target& target, const host::Problem& problem);

}  // namespace spillway::spill
